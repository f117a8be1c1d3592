//! Checks that imports point down the list of layers, and that no files import each other in a cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// The modules of the core crate. Each may import only those after it.
const LAYERS: [&str; 13] = [
    "api",
    "resampling",
    "scanning",
    "training",
    "model",
    "search",
    "gmdh",
    "metrics",
    "preprocessing",
    "glm",
    "rules",
    "numeric",
    "execution",
];

/// The segments of a path. A module's path starts below the crate root.
type Segments = Vec<String>;

/// The modules that each module depends on.
type DependencyGraph = BTreeMap<Segments, BTreeSet<Segments>>;

/// The names and paths in one source file, outside its test code.
#[derive(Default)]
struct Module {
    /// The items that it defines.
    definitions: BTreeSet<String>,
    /// The path of each name that it imports or re-exports.
    imports: BTreeMap<String, Segments>,
    /// The paths whose items it imports or re-exports with `*`.
    glob_imports: Vec<Segments>,
    /// Every path that it uses. A re-export is not a use.
    used_paths: Vec<Segments>,
    /// The modules that it declares in other files.
    children: Vec<String>,
}

fn is_test_only(attributes: &[syn::Attribute]) -> bool {
    let mut lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

impl Module {
    fn add_imports(&mut self, tree: &UseTree, prefix: &[String], is_reexport: bool) {
        let extend = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (name, path) = match tree {
            UseTree::Path(path) => return self.add_imports(&path.tree, &extend(&path.ident), is_reexport),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_imports(tree, prefix, is_reexport));
            }
            UseTree::Glob(_) => return self.glob_imports.push(prefix.to_vec()),
            UseTree::Name(name) if name.ident == "self" => {
                (prefix[prefix.len() - 1].clone(), prefix.to_vec())
            }
            UseTree::Name(name) => (name.ident.to_string(), extend(&name.ident)),
            UseTree::Rename(rename) => (rename.rename.to_string(), extend(&rename.ident)),
        };
        // A re-export from another layer is a dependency on that layer.
        if !is_reexport || path[0] == "crate" {
            self.used_paths.push(path.clone());
        }
        self.imports.insert(name, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Mod(module) if module.content.is_some() || is_test_only(&module.attrs) => return,
            Item::Mod(module) => return self.children.push(module.ident.to_string()),
            Item::Use(import) if is_test_only(&import.attrs) => return,
            Item::Use(import) => {
                return self.add_imports(
                    &import.tree,
                    &[],
                    !matches!(import.vis, syn::Visibility::Inherited),
                );
            }
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Static(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        self.definitions.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used_paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }
}

/// The modules of one crate, by their paths.
#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    fn read(source_directory: &Path) -> Self {
        let mut modules = Self::default();
        modules.read_module(source_directory, Vec::new());
        modules
    }

    fn read_module(&mut self, source_directory: &Path, path: Segments) {
        let stem = source_directory.join(PathBuf::from_iter(&path));
        let files = [stem.join("lib.rs"), stem.join("mod.rs"), stem.with_extension("rs")];
        let source =
            files.iter().find_map(|file| fs::read_to_string(file).ok()).expect("a module has a file");
        let mut module = Module::default();
        module.visit_file(&syn::parse_file(&source).expect("the source parses"));
        for child in &module.children {
            self.read_module(source_directory, [&path[..], std::slice::from_ref(child)].concat());
        }
        self.0.insert(path, module);
    }

    /// The module that defines what `path` names in the module `scope`, or `None` for another crate.
    fn resolve(&self, scope: &[String], path: &[String], depth: usize) -> Option<Segments> {
        let Some((name, rest)) = path.split_first() else { return Some(scope.to_vec()) };
        let (module, depth) = (&self.0[scope], depth.checked_sub(1)?);
        let resolve_under =
            |prefix: &[String], suffix| self.resolve(scope, &[prefix, suffix].concat(), depth);
        match name.as_str() {
            "crate" => self.resolve(&[], rest, depth),
            "super" => self.resolve(&scope[..scope.len() - 1], rest, depth),
            "self" => self.resolve(scope, rest, depth),
            _ if module.children.contains(name) => self.resolve(&[scope, &path[..1]].concat(), rest, depth),
            _ if module.definitions.contains(name) => Some(scope.to_vec()),
            _ => match module.imports.get(name) {
                Some(import) => resolve_under(import, rest),
                None => (module.glob_imports.iter())
                    .filter(|glob| {
                        ["crate", "super"].contains(&&*glob[0]) || module.children.contains(&glob[0])
                    })
                    .find_map(|glob| resolve_under(glob, path)),
            },
        }
    }

    fn build_graph(&self) -> DependencyGraph {
        const MAX_RESOLUTION_DEPTH: usize = 16;
        let find_dependencies = |(scope, module): (&Segments, &Module)| {
            let targets =
                module.used_paths.iter().filter_map(|path| self.resolve(scope, path, MAX_RESOLUTION_DEPTH));
            (scope.clone(), targets.filter(|target| target != scope).collect())
        };
        self.0.iter().map(find_dependencies).collect()
    }
}

/// Each dependency of a module on a higher layer, as `importer -> imported`.
fn find_upward_imports(graph: &DependencyGraph) -> Vec<String> {
    let get_layer = |module: &Segments| {
        let name = module.first()?;
        Some(
            LAYERS
                .iter()
                .position(|layer| layer == name)
                .unwrap_or_else(|| panic!("`{name}` is not in LAYERS")),
        )
    };
    let edges = graph.iter().flat_map(|(source, targets)| targets.iter().map(move |target| (source, target)));
    let upward = edges.filter(|(source, target)| get_layer(target) < get_layer(source));
    upward.map(|(source, target)| format!("{} -> {}", source.join("::"), target.join("::"))).collect()
}

/// Each dependency that lies on a cycle, as `importer -> imported`.
fn find_cyclic_imports(graph: &DependencyGraph) -> Vec<String> {
    let is_reachable = |start: &Segments, goal: &Segments| {
        let (mut visited, mut stack) = (BTreeSet::new(), vec![start]);
        while let Some(module) = stack.pop() {
            stack.extend(graph[module].iter().filter(|&target| visited.insert(target)));
        }
        visited.contains(goal)
    };
    let edges = graph.iter().flat_map(|(source, targets)| targets.iter().map(move |target| (source, target)));
    let cyclic = edges.filter(|(source, target)| is_reachable(target, source));
    cyclic.map(|(source, target)| format!("{} -> {}", source.join("::"), target.join("::"))).collect()
}

/// The directory of the workspace's crates. Cargo runs a test in its package's directory.
fn get_crates_directory() -> &'static Path {
    Path::new("..")
}

#[test]
fn core_modules_import_only_lower_layers() {
    let graph = Crate::read(&get_crates_directory().join("boolgrow/src")).build_graph();
    let imports = find_upward_imports(&graph);
    assert!(imports.is_empty(), "upward imports:\n{}", imports.join("\n"));
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    let mut imports = Vec::new();
    for entry in fs::read_dir(get_crates_directory()).unwrap() {
        let source_directory = entry.unwrap().path().join("src");
        let cyclic = find_cyclic_imports(&Crate::read(&source_directory).build_graph());
        imports.extend(cyclic.iter().map(|import| format!("{}: {import}", source_directory.display())));
    }
    assert!(imports.is_empty(), "cyclic imports:\n{}", imports.join("\n"));
}

#[test]
fn detects_an_upward_import_and_a_cycle_through_reexports() {
    let directory = tempfile::tempdir().unwrap();
    let sources = [
        ("lib.rs", "mod api; mod glm; pub use api::*;"),
        ("api.rs", "pub struct Options; fn fit() { crate::glm::solve(); }"),
        ("glm.rs", "use crate::Options; pub fn solve() {}"),
    ];
    sources.iter().for_each(|(name, source)| fs::write(directory.path().join(name), source).unwrap());
    let graph = Crate::read(directory.path()).build_graph();
    assert_eq!(find_upward_imports(&graph), ["glm -> api"]);
    assert_eq!(find_cyclic_imports(&graph), ["api -> glm", "glm -> api"]);
}
