//! What llvm-mc 19 makes of the instructions of `x86.td`. Each table holds on LLVM's records too.

/// What is typed, what is printed if that differs, and the bytes.
pub(super) type Case = (&'static str, &'static str, &'static str);

#[rustfmt::skip]
pub(super) const ATT_64: &[Case] = &[
    ("addl %ecx, %eax", "", "01 c8"),
    ("ADD %R9,%RAX", "addq %r9, %rax", "4c 01 c8"),
    ("addw %cx, %r8w", "", "66 41 01 c8"),
    ("addb %ah, %cl", "", "00 e1"),
    ("addb %spl, %cl", "", "40 00 e1"),
    ("addl %r16d, %r25d", "", "d5 51 01 c1"),
    ("add $0xffffff80, %eax", "addl $-128, %eax", "83 c0 80"),
    ("addl $128, %eax", "", "05 80 00 00 00"),
    ("addl $-129, %ecx", "addl $4294967167, %ecx", "81 c1 7f ff ff ff"),
    ("addq $-129, %rcx", "", "48 81 c1 7f ff ff ff"),
    ("sall $1, %eax", "shll %eax", "d1 e0"),
    ("shll $255, %eax", "", "c1 e0 ff"),
    ("pushq %r9", "", "41 51"),
    ("pushp %rax", "", "d5 08 50"),
    ("jmpabs $1", "", "d5 00 a1 01 00 00 00 00 00 00 00"),
    ("enter $258, $3", "", "c8 02 01 03"),
    ("addl %eax, (%rbp)", "", "01 45 00"),
    ("addl %eax, (%r12)", "", "41 01 04 24"),
    ("addl %eax, -128(%rax,%r9,8)", "", "42 01 44 c8 80"),
    ("addl %eax, 2*64(%rax)", "addl %eax, 128(%rax)", "01 80 80 00 00 00"),
    ("addl %eax, (,%rcx,2)", "", "01 04 4d 00 00 00 00"),
    ("addl %eax, (%rax,%riz)", "", "01 04 20"),
    ("addl %eax, 8(%rip)", "", "01 05 08 00 00 00"),
    ("addl %eax, %fs:40", "", "64 01 04 25 28 00 00 00"),
    ("addl %eax, (%ecx)", "", "67 01 01"),
    ("rep movsb", "rep movsb (%rsi), %es:(%rdi)", "f3 a4"),
    ("movsb %fs:(%esi), (%edi)", "movsb %fs:(%esi), %es:(%edi)", "67 64 a4"),
    ("pfadd 8(%rax), %mm1", "", "0f 0f 48 08 9e"),
    ("addpd %xmm8, %xmm1", "", "66 41 0f 58 c8"),
    ("extrq $2, $1, %xmm3", "", "66 0f 78 c3 01 02"),
    ("vfrczps %xmm1, %xmm2", "", "8f e9 78 80 d1"),
    ("vaddps %xmm1, %xmm2, %xmm3", "", "c5 e8 58 d9"),
    ("vaddps %xmm8, %xmm2, %xmm3", "vaddps %xmm2, %xmm8, %xmm3", "c5 b8 58 da"),
    ("vaddps %xmm8, %xmm9, %xmm3", "", "c4 c1 30 58 d8"),
    ("vmovaps %xmm8, %xmm1", "", "c5 78 29 c1"),
    ("vcmpps $1, %xmm8, %xmm2, %xmm3", "vcmpltps %xmm8, %xmm2, %xmm3", "c4 c1 68 c2 d8 01"),
    ("vcmpeq_oqps %xmm8, %xmm2, %xmm3", "vcmpeqps %xmm2, %xmm8, %xmm3", "c5 b8 c2 da 00"),
    ("vcmpps $32, %xmm1, %xmm2, %xmm3", "", "c5 e8 c2 d9 20"),
    ("vblendvps %xmm9, %xmm1, %xmm2, %xmm3", "", "c4 e3 69 4a d9 90"),
    ("vpgatherdd %xmm1, (%rax,%xmm4,2), %xmm3", "", "c4 e2 71 90 1c 60"),
    ("vaddps %xmm16, %xmm17, %xmm18", "", "62 a1 74 00 58 d0"),
    ("vaddps 8128(%rax), %zmm1, %zmm2", "", "62 f1 74 48 58 50 7f"),
    ("vaddps 8(%r16), %zmm1, %zmm2", "", "62 f9 74 48 58 90 08 00 00 00"),
    ("vaddps {ru-sae}, %zmm0, %zmm1, %zmm2", "", "62 f1 74 58 58 d0"),
    (
        "vaddps 8(%rax){1to16},%zmm1,%zmm2{z}{%k3}",
        "vaddps 8(%rax){1to16}, %zmm1, %zmm2 {%k3} {z}",
        "62 f1 74 db 58 50 02",
    ),
    ("{evex} addl %ecx, %eax", "", "62 f4 7c 08 01 c8"),
    ("{nf} addl %ecx, %eax", "", "62 f4 7c 0c 01 c8"),
    ("addl %ecx, %eax, %r17d", "", "62 f4 74 10 01 c8"),
];

#[rustfmt::skip]
pub(super) const INTEL_64: &[Case] = &[
    ("ADD RAX,R9", "add rax, r9", "4c 01 c8"),
    ("add eax, 1 shl 4 or 1", "add eax, 17", "83 c0 11"),
    ("add [rax+r9*8-128], eax", "add dword ptr [rax + 8*r9 - 128], eax", "42 01 44 c8 80"),
    ("add 8[rax][rsp], eax", "add dword ptr [rsp + rax + 8], eax", "01 44 04 08"),
    ("add DWORD PTR fs:40, eax", "add dword ptr fs:[40], eax", "64 01 04 25 28 00 00 00"),
    ("add byte ptr [1*rcx], -1", "", "80 04 0d 00 00 00 00 ff"),
    ("rep movsb", "rep movsb byte ptr es:[rdi], byte ptr [rsi]", "f3 a4"),
    ("vcmpltps xmm3, xmm2, xmm1", "", "c5 e8 c2 d9 01"),
    ("vaddps zmm2, zmm1, zmm0, {ru-sae}", "", "62 f1 74 58 58 d0"),
    ("vaddps zmm2 {k3} {z}, zmm1, dword ptr [rax + 8]{1to16}", "", "62 f1 74 db 58 50 02"),
];

#[rustfmt::skip]
pub(super) const ATT_32: &[Case] = &[
    ("aaa", "", "37"),
    ("addl %eax, 8", "", "01 05 08 00 00 00"),
    ("addl %eax, (%bp,%di)", "", "67 01 03"),
    ("movsb", "movsb (%esi), %es:(%edi)", "a4"),
    ("vaddps %xmm1, %xmm2, %xmm3", "", "c5 e8 58 d9"),
];

#[rustfmt::skip]
pub(super) const ATT_16: &[Case] = &[
    ("addw %cx, %ax", "", "01 c8"),
    ("addl %eax, (%bp)", "", "66 01 46 00"),
    ("addl %eax, 300(%bx,%si)", "", "66 01 80 2c 01"),
    ("addl %eax, 8", "", "66 01 06 08 00"),
    ("addl %eax, (%ecx)", "", "67 66 01 01"),
];

/// The disassembler prints no such prefix, or prints it as an instruction of its own.
#[rustfmt::skip]
pub(super) const PREFIXED: &[(&str, &str)] = &[
    ("lock", "f0"),
    ("lock addl %eax, (%rcx)", "f0 01 01"),
    ("{rex} addl %ecx, %eax", "40 01 c8"),
    ("{rex2} addl %ecx, %eax", "d5 00 01 c8"),
    ("{disp8} addl %eax, (%rcx)", "01 41 00"),
    ("{disp32} addl %eax, 1(%rcx)", "01 81 01 00 00 00"),
    ("{vex3} vaddps %xmm1, %xmm2, %xmm3", "c4 e1 68 58 d9"),
    ("{evex} vaddps %xmm1, %xmm2, %xmm3", "62 f1 6c 08 58 d9"),
];

/// Lines that llvm-mc refuses in 64-bit mode, each with a part of our reason.
#[rustfmt::skip]
pub(super) const REFUSED_IN_ATT: &[(&str, &str)] = &[
    ("aaa", "needs Not64BitMode (Not 64-bit mode); try the features +32bit-mode"),
    ("adddl %eax, %ecx", "did you mean `addl`?"),
    ("addl %ax, %ecx", "must be a 32-bit register"),
    ("addq $0x80000000, %rcx", "in the range [-2147483648, 2147483647]"),
    ("add $1000, (%rax)", "the size is ambiguous: it could be `addb`"),
    ("addb %ah, %r8b", "cannot be encoded in an instruction that has a REX"),
    ("addl %eax, (%rax,%rsp)", "the stack pointer cannot be an index"),
    ("addl %eax, (%rax,%ecx)", "must have the same width"),
    ("addl %eax, (%rax,%rcx,3)", "the scale must be 1, 2, 4 or 8"),
    ("addl %eax, (%bx)", "64-bit mode has no 16-bit addresses"),
    ("addl %eax, 0x80000000(%rax)", "the displacement 2147483648 is out of range"),
    ("enter $1", "takes 2 operands, not 1"),
    ("pfadd (%r16), %mm0", "cannot have the registers r16 to r31"),
    ("{nf} enter $1, $2", "no form for `{nf}`"),
    ("{vex} addl %eax, %ecx", "no form for that pseudo-prefix"),
    ("vaddps (%rax){1to4}, %zmm1, %zmm2", "`{1to16}` with a mask with `{z}`"),
    ("vaddps (%rax){1to16}, %zmm1, %zmm2 {%k0} {z}", "k0 cannot be a write mask"),
    ("LOCK ADDL %EAX, (%RCX)", "only in lower case: `addl`"),
];

#[rustfmt::skip]
pub(super) const REFUSED_IN_INTEL: &[(&str, &str)] = &[
    ("add [rax], 1", "the size is ambiguous: the address could be `byte ptr`"),
    ("add Dword Ptr [rax], 1", "all in lower case or all in upper case"),
    ("add [rax + rbx + rcx], eax", "one base and one index at most"),
    ("add [rax - rbx], eax", "can only be added"),
    ("je 16", "llvm-mc takes a distance only in AT&T syntax"),
];
