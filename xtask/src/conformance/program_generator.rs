//! A seeded generator of valid TableGen programs.
//!
//! Values are grown by type from the templates below, so they check. Names are never reused, and a
//! field uses only older fields, so nothing collides or waits for itself.

use fastrand::Rng;

/// What every program includes, as `prelude.td`.
pub(super) const PRELUDE: &str = r#"
class Op;
def op : Op;
def other : Op;
class Base<int n = 1, string s = "b"> {
  int num = n; string text = s; bits<4> nibble = !and(n, 15); list<int> nums = [n, 2];
}
class Derived<int n> : Base<n, "d">;
class Mixin { string own = NAME; }
def B0 : Base;
def B1 : Derived<21>;
"#;

/// Every statement and operator: the programs for the newest release must use them all.
pub(super) const VOCABULARY: &str = "include #ifdef #ifndef #define #else assert class def defm \
    defset deftype defvar dump field foreach if else let multiclass !add( !and( !cast< !con( !cond( \
    !dag( !div( !empty( !eq( !exists< !filter( !find( !foldl( !foreach( !ge( !getdagarg< \
    !getdagname( !getdagop !getdagopname( !gt( !head( !if( !initialized( !instances< !interleave( \
    !isa< !le( !listconcat( !listflatten( !listremove( !listsplat( !logtwo( !lt( !match( !mul( !ne( \
    !not( !or( !range( !repr( !setdagarg( !setdagname( !setdagop( !setdagopname( !shl( !size( !sra( \
    !srl( !strconcat( !sub( !subst( !substr( !tail( !tolower( !toupper( !xor(";

/// A type: its letter in templates, its name, values with no parts, and templates with their first
/// release. In a template `%I` is a value of type `I`; `%i` declares a variable of that type, which
/// is in scope from `%!` on.
struct Type {
    letter: char,
    name: &'static str,
    leaves: &'static [&'static str],
    templates: &'static [(u32, &'static str)],
}

#[rustfmt::skip]
const TYPES: &[Type] = &[
    Type { letter: 'I', name: "int", leaves: &["0", "1", "-1", "7", "0x2A", "true", "4000000000", "B1.num"], templates: &[
        (13, "!add(%I, %I, %I)"), (13, "!sub(%I, %I)"), (13, "!mul(%I, %I)"), (13, "!and(%I, %I)"),
        (13, "!or(%I, %I)"), (13, "!xor(%I, %N)"), (13, "!not(%I)"), (16, "!div(%I, !add(!and(%I, 7), 1))"),
        (13, "!shl(%I, !and(%I, 63))"), (13, "!sra(%I, 2)"), (13, "!srl(%I, !and(%I, 31))"),
        (16, "!logtwo(!add(!and(%I, 255), 1))"), (13, "!size(%S)"), (13, "!size(%D)"), (13, "!empty(%L)"),
        (13, "!find(%S, %S)"), (13, "!head(!listconcat(%L, [%I]))"), (13, "!cast<int>(%N)"),
        (13, "!cast<int>(%B)"), (13, "!foldl(%I, %L, %i, %i, %!%I)"), (13, "!isa<Derived>(%R)"),
        (13, "!cast<Base>(%R).num"), (13, "Base<%I>.nums[0]"), (20, "!initialized(%I)"),
        (17, "!exists<Derived>(\"B\" # !and(%I, 1))"), (17, "!getdagarg<int>(!con((op %I:$k), %D), \"k\")"),
    ] },
    Type { letter: 'B', name: "bit", leaves: &["!cast<bit>(0)", "!cast<bit>(1)"], templates: &[
        (13, "!eq(%I, %I)"), (13, "!ne(%S, %S)"), (13, "!lt(%I, %N)"), (13, "!le(%S, %S)"), (13, "!gt(%I, %I)"),
        (13, "!ge(%N, %N)"), (13, "!eq(%R, %R)"), (13, "!cast<bit>(!and(%I, 1))"), (21, "!match(%S, \"^[a-c]+|1$\")"),
        (13, "!cast<bit>(Base<%I>.nibble{2})"),
    ] },
    Type { letter: 'N', name: "bits<4>", leaves: &["0b0000", "0b1011", "B1.nibble"], templates: &[
        (13, "{%B, %B, 0b01}"), (13, "!cast<bits<4>>(!and(%I, 15))"), (13, "Derived<%I>.nibble{0-3}"),
        (13, "{Base<%I>.nibble{3, 1}, %B, 1}"),
    ] },
    Type { letter: 'S', name: "string", leaves: &["\"\"", "\"ab\"", "\"A b\\n\"", "[{code}]", "B0.text"], templates: &[
        (13, "!strconcat(%S, %S)"), (13, "\"p\" # !cast<string>(%I) # word"), (13, "!cast<string>(%R)"),
        (13, "!subst(\"a\", %S, %S)"), (13, "!substr(!strconcat(%S, \"xy\"), 1, 3)"), (13, "!interleave(%T, %S)"),
        (13, "!interleave(%L, \",\")"), (17, "!tolower(%S)"), (17, "!toupper(%S)"), (18, "!repr(%L)"),
        (18, "!repr(%D)"), (18, "!repr(%R)"), (13, "!foldl(%S, %T, %s, %s, %!%S)"), (13, "Base<%I, %S>.text"),
        (17, "!getdagname(!con((op $k), %D), 0)"), (22, "!getdagopname(!setdagopname(%D, %S))"),
    ] },
    Type { letter: 'L', name: "list<int>", leaves: &["[]<int>", "[3]", "[1, 2, 3]", "B1.nums"], templates: &[
        (13, "[%I, %I]"), (13, "!listconcat(%L, %L)"), (13, "[%I] # %L"), (13, "!tail(!listconcat([%I], %L))"),
        (13, "!listsplat(%I, !and(%I, 3))"), (13, "!foreach(%i, %L, %!%I)"), (13, "!foreach(%r, %Q, %!%I)"),
        (13, "!filter(%i, %L, %!%B)"), (16, "!listremove(%L, %L)"), (17, "!range(!and(%I, 3))"), (17, "!range(%T)"),
        (18, "!range(5, !and(%I, 7), -2)"), (20, "!listflatten([%L, %L])"), (13, "Base<%I>.nums[1-0]"),
        (17, "Base<%I>.nums[!and(%I, 1), 0...1]"),
    ] },
    Type { letter: 'T', name: "list<string>", leaves: &["[]<string>", "[\"x\", \"y\"]"], templates: &[
        (13, "[%S, %S]"), (13, "!listconcat(%T, %T)"), (13, "!foreach(%i, %L, %!%S)"), (13, "!filter(%s, %T, %!%B)"),
    ] },
    Type { letter: 'D', name: "dag", leaves: &["(op)", "(op:$top 1:$a, $b)"], templates: &[
        (13, "(op %I:$a, %S, %D, %R:$r, %N, %L)"), (13, "!con(%D, (? %B), %D)"), (13, "!dag(op, %L, ?)"),
        (13, "!dag(op, [%S, %S], [%S, ?])"), (13, "!setdagop((other %I), !getdagop<Op>(%D))"),
        (13, "!foreach(%d, (op B0, (op B1)), !subst(B0, B1, %=))"), (17, "!setdagarg(!con((op 0), %D), 0, %I)"),
        (17, "!setdagname(!con((op 0), %D), 0, \"n\")"),
    ] },
    Type { letter: 'R', name: "Base", leaves: &["B0", "Base<>"], templates: &[
        (13, "Base<%I, %S>"), (13, "!if(%B, B0, Derived<%I>)"), (17, "Base<s = %S>"),
        (17, "!cast<Base>(\"B\" # !and(%I, 1))"), (13, "!head(!listconcat([B0], %Q))"),
    ] },
    Type { letter: 'Q', name: "list<Base>", leaves: &["[B0, B1]", "[]<Base>"], templates: &[
        (13, "[%R, %R]"), (13, "!foreach(%i, %L, %!%R)"), (13, "!filter(%r, %Q, %!%B)"),
    ] },
];

#[derive(Clone)]
struct Variable {
    name: String,
    letter: char,
}

/// A class or multiclass.
#[derive(Clone)]
struct Template {
    name: String,
    parameters: Vec<Variable>,
    required: usize,
    fields: Vec<Variable>,
}

struct Generator {
    rng: Rng,
    release: u32,
    names: usize,
    scope: Vec<Variable>,
    classes: Vec<Template>,
    multiclasses: Vec<Template>,
    /// It pastes the variables of the loops around onto each name, so that no pass repeats a name.
    suffix: String,
}

pub(super) fn generate(seed: u64, release: u32) -> String {
    let (scope, classes, multiclasses) = (Vec::new(), Vec::new(), Vec::new());
    let rng = Rng::with_seed(seed);
    let mut generator =
        Generator { rng, release, names: 0, scope, classes, multiclasses, suffix: String::new() };
    let statements: String = (0..14).map(|_| generator.top_level() + "\n").collect();
    format!("include \"prelude.td\"\n{statements}")
}

impl Generator {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}_", self.names)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.rng.choice(choices).cloned()
    }

    fn new_variable(&mut self, prefix: &str) -> (Variable, &'static str) {
        let ty = &TYPES[self.rng.usize(..TYPES.len() + 2).saturating_sub(2)];
        (Variable { name: self.name(prefix), letter: ty.letter }, ty.name)
    }

    fn value(&mut self, letter: char, depth: u32) -> String {
        let ty = TYPES.iter().find(|ty| ty.letter == letter).unwrap_or(&TYPES[0]);
        let variables: Vec<Variable> =
            self.scope.iter().filter(|it| it.letter == letter).cloned().collect();
        if depth == 0 || self.rng.usize(..4) == 0 {
            let variable = self
                .pick(&variables[variables.len().saturating_sub(4)..])
                .filter(|_| self.rng.usize(..5) > 0);
            return variable
                .map_or_else(|| self.pick(ty.leaves).unwrap_or_default().to_owned(), |it| it.name);
        }
        let owners: Vec<Template> = self
            .classes
            .iter()
            .filter(|class| class.fields.iter().any(|it| it.letter == letter))
            .cloned()
            .collect();
        let templates: Vec<&str> =
            ty.templates.iter().filter(|it| it.0 <= self.release).map(|it| it.1).collect();
        let template = match (self.rng.usize(..10), self.pick(&owners)) {
            (0, _) => format!("!if(%B, %{letter}, %{letter})"),
            (1, _) => format!("!cond(%B: %{letter}, %I: %{letter}, true: %{letter})"),
            (2, Some(class)) => {
                let field =
                    class.fields.iter().rfind(|it| it.letter == letter).map_or("", |it| &it.name);
                return format!("{}.{field}", self.reference(&class, depth - 1));
            }
            _ => self.pick(&templates).unwrap_or_default().to_owned(),
        };
        self.fill(&template, depth - 1)
    }

    fn fill(&mut self, template: &str, depth: u32) -> String {
        let (outside, mut declared) = (self.scope.len(), Vec::<Variable>::new());
        let mut pieces = template.split('%');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.chars().next().unwrap_or_default() {
                '!' => self.scope.append(&mut declared),
                '=' => text.extend(declared.iter().map(|variable| variable.name.as_str())),
                letter if letter.is_uppercase() => text += &self.value(letter, depth),
                letter => {
                    let name = self.name("x");
                    text += &name;
                    declared.push(Variable { name, letter: letter.to_ascii_uppercase() });
                }
            }
            text += &piece[1..];
        }
        self.scope.truncate(outside);
        text
    }

    fn reference(&mut self, template: &Template, depth: u32) -> String {
        let count = self.rng.usize(template.required..=template.parameters.len());
        let named_from = if self.release >= 17 { self.rng.usize(..=2 * count) } else { count };
        let argument = |(index, parameter): (usize, &Variable)| {
            let name =
                if index >= named_from { format!("{} = ", parameter.name) } else { String::new() };
            name + &self.value(parameter.letter, depth)
        };
        let arguments: Vec<String> =
            template.parameters[..count].iter().enumerate().map(argument).collect();
        format!("{}<{}>", template.name, arguments.join(", "))
    }

    fn top_level(&mut self) -> String {
        match self.rng.usize(..16) {
            0..4 => self.template("class"),
            4..7 => self.template("multiclass"),
            7 => {
                let (name, member, value) =
                    (self.name("Set"), self.name("Member"), self.value('I', 2));
                self.scope.push(Variable { name: name.clone(), letter: 'Q' });
                format!(
                    "defset list<Base> {name} = {{ foreach i = 0-1 in def {member}#i : Derived<{value}>; }}"
                )
            }
            8 if self.release >= 21 => {
                let (alias, name) = (self.name("Alias"), self.name("Users"));
                format!(
                    "deftype {alias} = list<Base>;\ndef {name} {{ {alias} all = !instances<Base>(\"^[BM]\"); int absent = Base<!exists<Base>(\"none\")>.num; }}"
                )
            }
            9 => {
                let (flag, taken) = (self.name("FLAG"), self.statement(1));
                format!(
                    "#ifndef {flag}\n#define {flag}\n#endif\n#ifdef {flag}\n{taken}\n#else\nnever read\n#endif"
                )
            }
            _ => self.statement(3),
        }
    }

    /// A class or a multiclass.
    fn template(&mut self, keyword: &str) -> String {
        let outside = self.scope.len();
        let (count, name) = (self.rng.usize(1..4), self.name("C"));
        let mut template = Template {
            name,
            parameters: Vec::new(),
            required: self.rng.usize(..=count),
            fields: Vec::new(),
        };
        let mut declarations = Vec::new();
        for index in 0..count {
            let (parameter, ty) = self.new_variable("a");
            let default = if index < template.required {
                String::new()
            } else {
                format!(" = {}", self.default(parameter.letter))
            };
            declarations.push(format!("{ty} {}{default}", parameter.name));
            self.scope.push(parameter.clone());
            template.parameters.push(parameter);
        }
        let head = format!("{keyword} {}<{}>", template.name, declarations.join(", "));
        let rest = if keyword == "class" {
            let body = self.body(&mut template.fields);
            self.classes.push(template);
            body
        } else {
            let parent = self.pick(&self.multiclasses.clone()).filter(|_| self.rng.bool());
            let parent = parent
                .map(|parent| format!(" : {}", self.reference(&parent, 1)))
                .unwrap_or_default();
            let block = self.block(2);
            self.multiclasses.push(template);
            format!("{parent} {block}")
        };
        self.scope.truncate(outside);
        head + &rest
    }

    /// llvm-tblgen does not take some operators for a default while they are open.
    fn default(&mut self, letter: char) -> String {
        loop {
            let value = self.value(letter, 2);
            if !["!cond", "!exists", "!foldl", "!isa"].iter().any(|name| value.contains(name)) {
                return value;
            }
        }
    }

    fn body(&mut self, fields: &mut Vec<Variable>) -> String {
        let outside = self.scope.len();
        let mut text = String::new();
        if let Some(parent) = self.pick(&self.classes.clone()).filter(|_| self.rng.usize(..4) > 0) {
            text = format!(" : {}", self.reference(&parent, 2));
            *fields = parent.fields;
        }
        text += " {\n";
        for field in fields.clone() {
            if self.rng.usize(..4) == 0 {
                let (bits, letter) = if field.letter == 'N' && self.rng.bool() {
                    ("{2}", 'B')
                } else {
                    ("", field.letter)
                };
                text += &format!("  let {}{bits} = {};\n", field.name, self.value(letter, 2));
            }
            self.scope.push(field);
        }
        for _ in 0..self.rng.usize(1..4) {
            let (field, ty) = self.new_variable("f");
            let keyword = if self.rng.usize(..8) == 0 { "field " } else { "" };
            text += &format!("  {keyword}{ty} {} = {};\n", field.name, self.value(field.letter, 3));
            self.scope.push(field.clone());
            fields.push(field);
        }
        text += &match self.rng.usize(..6) {
            0 => self.check(),
            1 => {
                let (encoding, operand, opcode) =
                    (self.name("Inst"), self.name("operand"), self.value('N', 2));
                format!(
                    "bits<9> {encoding}; bits<4> {operand}; let {encoding}{{8-5}} = {opcode}; let {encoding}{{0-3}} = {operand};"
                )
            }
            _ => String::new(),
        };
        self.scope.truncate(outside);
        text + "}"
    }

    fn check(&mut self) -> String {
        let dumps = self.release >= 18 && self.rng.bool();
        self.fill(if dumps { "dump %S;" } else { "assert !or(%B, 1), %S;" }, 2)
    }

    fn block(&mut self, depth: u32) -> String {
        let outside = self.scope.len();
        let statements: Vec<String> =
            (0..self.rng.usize(1..4)).map(|_| self.statement(depth)).collect();
        self.scope.truncate(outside);
        format!("{{\n{}\n}}", statements.join("\n"))
    }

    fn statement(&mut self, depth: u32) -> String {
        let name = self.name("R") + &self.suffix;
        match (
            self.rng.usize(..if depth == 0 { 7 } else { 11 }),
            self.pick(&self.multiclasses.clone()),
        ) {
            (0, _) => format!("def{}", self.body(&mut Vec::new())),
            (1, _) => {
                let (variable, _) = self.new_variable("v");
                let statement =
                    format!("defvar {} = {};", variable.name, self.value(variable.letter, 2));
                self.scope.push(variable);
                statement
            }
            (2, _) => self.check(),
            (3 | 4, Some(multiclass)) => {
                let name =
                    if self.suffix.is_empty() && self.rng.usize(..4) == 0 { "" } else { &name };
                format!("defm {name} : {};", self.reference(&multiclass, 2))
            }
            (7 | 8, _) => {
                let variable = Variable { name: self.name("i"), letter: 'I' };
                let list = self.pick(&[
                    "0-1",
                    "{2, 4...5}",
                    "!if(%B, [1], [2, 3])",
                    "!filter(%i, [1, 2], %!%B)",
                ]);
                let (list, outer) = (self.fill(list.unwrap_or_default(), 1), self.suffix.len());
                self.suffix += &format!("#{}#_", variable.name);
                self.scope.push(variable.clone());
                let block = self.block(depth - 1);
                self.scope.pop();
                self.suffix.truncate(outer);
                format!("foreach {} = {list} in {block}", variable.name)
            }
            (9, _) => format!(
                "if {} then {} else {}",
                self.value('B', 2),
                self.block(depth - 1),
                self.block(depth - 1)
            ),
            (10, _) => self.fill(
                &format!("let num = %I, nibble<1-0> = {{%B, 1}} in def {name} : Mixin, Base<%I>;"),
                2,
            ),
            _ => format!("def {name}{}", self.body(&mut Vec::new())),
        }
    }
}
