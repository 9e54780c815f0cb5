fn main() {
    culantro::Build::new()
        .files(["kernels/saxpy.cu", "kernels/shapes.cu", "kernels/wrapped.cu"])
        .include("kernels/include")
        .define("UNROLL", "4")
        .arch("sm_80")
        .flag("-std=c++17")
        .instantiate("block_sum<int>")
        .snapshot(culantro::Target::Portable)
        .compile("kernels");
}
