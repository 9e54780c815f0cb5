//! Compares our sizes, alignments and offsets with the host compiler's.

#[expect(dead_code, reason = "each test uses its own part")]
mod common;

use std::fmt::Write;
use std::path::PathBuf;

use common::{culantro, pass, repository};
use fastrand::Rng;

const SEEDS: std::ops::Range<u64> = 0..2;
const CLASSES: usize = 50;

const INTEGERS: [(&str, u32); 6] = [
    ("char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long long", 64),
];
const OTHERS: [&str; 10] = [
    "bool",
    "float",
    "double",
    "void*",
    "float3",
    "float4",
    "uchar3",
    "short2",
    "__half",
    "std::pair<int, char>",
];

fn project() -> PathBuf {
    repository().join("fixtures/projects/layout")
}

#[derive(Default)]
struct Class {
    /// Itself and all its bases.
    ancestry: Vec<usize>,
    is_union: bool,
    /// How many classes deep its fields go, which bounds its size.
    depth: usize,
}

struct Generator {
    rng: Rng,
    classes: Vec<Class>,
    declarations: String,
    figures: String,
}

impl Generator {
    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(0..count) == 0
    }

    /// An earlier class that is small enough to nest.
    fn earlier(&mut self) -> Option<usize> {
        self.rng.choice(0..self.classes.len()).filter(|&index| self.classes[index].depth < 3)
    }

    fn add_class(&mut self) {
        let id = self.classes.len();
        let mut class = Class { ancestry: vec![id], is_union: self.one_in(12), depth: 0 };
        let bases = if class.is_union { String::new() } else { self.bases(id, &mut class) };
        let mut body = String::new();
        if !class.is_union {
            let extras = [
                (6, format!("__host__ __device__ S{id}();")),
                (15, "__host__ __device__ virtual void act() {}".to_string()),
                (15, "private: char hidden; public:".to_string()),
                (15, "short preset = 1;".to_string()),
            ];
            body.extend(
                extras.into_iter().filter(|extra| self.one_in(extra.0)).map(|extra| extra.1 + " "),
            );
        }
        for index in 0..self.rng.choice([0, 0, 1, 2, 3, 4, 6]).unwrap() {
            body += &self.field(id, &format!("f{id}_{index}"), &mut class);
        }
        let keyword = if class.is_union { "union" } else { "struct" };
        let align = if self.one_in(10) { "__align__(32) " } else { "" };
        let definition = format!("{keyword} {align}S{id}{bases} {{ {body}}};");
        match self.one_in(8).then(|| 1 << self.rng.u32(0..3)) {
            Some(pack) => writeln!(
                self.declarations,
                "#pragma pack(push, {pack})\n{definition}\n#pragma pack(pop)"
            ),
            None => writeln!(self.declarations, "{definition}"),
        }
        .unwrap();
        writeln!(self.figures, "SHAPE(S{id});").unwrap();
        self.classes.push(class);
    }

    /// No class is a base twice, so that none is ambiguous.
    fn bases(&mut self, id: usize, class: &mut Class) -> String {
        let mut names = Vec::new();
        for _ in 0..self.rng.usize(0..4) {
            let Some(index) = self.earlier() else { continue };
            let base = &self.classes[index];
            if !base.is_union && base.ancestry.iter().all(|it| !class.ancestry.contains(it)) {
                class.ancestry.extend(&base.ancestry);
                class.depth = class.depth.max(base.depth + 1);
                names.push(format!("S{index}"));
                writeln!(self.figures, "FOOTPRINT(*(char*)(S{index}*)&it = 1, S{id});").unwrap();
            }
        }
        if names.is_empty() { String::new() } else { format!(" : {}", names.join(", ")) }
    }

    fn field(&mut self, id: usize, name: &str, class: &mut Class) -> String {
        let (integer, bits) = self.rng.choice(INTEGERS).unwrap();
        if self.one_in(20) {
            return format!("{integer} : {}; ", self.rng.u32(0..4));
        }
        if self.one_in(4) {
            writeln!(self.figures, "FOOTPRINT(it.{name} = ~0, S{id});").unwrap();
            return format!("{integer} {name} : {}; ", self.rng.u32(1..=bits));
        }
        writeln!(self.figures, "FIGURE(offsetof(S{id}, {name}));").unwrap();
        let length =
            if self.one_in(5) { format!("[{}]", self.rng.u32(1..4)) } else { String::new() };
        let ty = match (self.rng.u32(0..3), self.earlier()) {
            (0, Some(inner)) => {
                class.depth = class.depth.max(self.classes[inner].depth + 1);
                format!("S{inner}")
            }
            (1, _) => self.rng.choice(OTHERS).unwrap().to_string(),
            _ => {
                let element = if length.is_empty() { "" } else { "[0]" };
                writeln!(self.figures, "FOOTPRINT(it.{name}{element} = 7, S{id});").unwrap();
                format!("{}{integer}", if self.one_in(10) { "alignas(16) " } else { "" })
            }
        };
        format!("{ty} {name}{length}; ")
    }
}

fn random_program(seed: u64) -> String {
    let (classes, declarations, figures) = Default::default();
    let mut generator = Generator { rng: Rng::with_seed(seed), classes, declarations, figures };
    (0..CLASSES).for_each(|_| generator.add_class());
    let Generator { declarations, figures, .. } = generator;
    format!(
        "#include \"measure.h\"\n{declarations}__host__ __device__ void measure(Figure* next) {{\n{figures}}}\n"
    )
}

#[test]
fn random_classes_lie_as_on_the_host() {
    for seed in SEEDS {
        let file = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("layout_{seed}.cu"));
        std::fs::write(&file, random_program(seed)).unwrap();
        pass(culantro("run").arg("-I").arg(project()).arg(file));
    }
}

#[test]
fn standard_types_lie_as_on_the_host() {
    pass(culantro("run").arg(project().join("standard_types.cu")));
}
