//! The assembly of the crate's `struct Copy` and of its ELF note. `entries.c` describes both.

use std::collections::BTreeSet;

/// The functions that no heading of the API's headers has.
pub const OWN_FUNCTIONS: &str = "culantroDeviceGetTraits __culantroFinishWork __culantroLaunch \
    __culantroPushLaunch __culantroPushPerThreadLaunch __culantroRegisterArchitectures \
    __culantroRegisterKernel __culantroRegisterManaged __culantroRegisterModule \
    __culantroRegisterVariable __culantroUnregisterModule __culantroUsePerThreadStream";

/// A protected name cannot be bound to a shared library's function, which would only jump back.
pub fn assembly(names: &BTreeSet<String>, entries_source: &str) -> String {
    let defined = |name: &str| {
        let start = format!("#define {name} ");
        entries_source.lines().find_map(|it| it.strip_prefix(&start)).expect("the file defines it")
    };
    let (owner, interface, count) = (defined("OWNER"), defined("INTERFACE"), names.len());
    let each = |row: fn(&str) -> String| String::from_iter(names.iter().map(|it| row(it)));
    let functions = each(|name| format!(".protected {name}\n.quad {name}\n"));
    let entries = each(|name| format!(".quad .Lculantro_{name}, 0\n"));
    let texts = each(|name| format!(".Lculantro_{name}: .asciz \"{name}\"\n"));
    format!(
        ".pushsection .rodata.culantro_copy, \"a\", %progbits\n{texts}.popsection\n\
         .pushsection .data.culantro_copy, \"aw\", %progbits\n.balign 8\n\
         .Lculantro_table:\n{functions}.Lculantro_entries:\n{entries}\
         .globl culantro_copy\n.hidden culantro_copy\nculantro_copy:\n\
         .quad .Lculantro_table, .Lculantro_entries, {count}\n.long 1, 0\n.popsection\n\
         .pushsection .note.culantro, \"a\", %note\n.balign 4\n.long 3f - 2f, 4, {interface}\n\
         2: .asciz {owner}\n3: .balign 4\n.long culantro_copy - .\n.popsection\n"
    )
}
