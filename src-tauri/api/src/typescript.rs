//! Writes the API as one TypeScript module.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};

use ts_rs::{Config, TS, TypeVisitor};

pub(crate) struct Declarations {
    config: Config,
    seen: HashSet<TypeId>,
    types: BTreeMap<String, String>,
    requests: String,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.types.insert(T::ident(&self.config), declaration);
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

impl Declarations {
    pub(crate) fn request<Params: TS + 'static, Reply: TS + 'static>(&mut self, method: &str) {
        self.visit::<Params>();
        self.visit::<Reply>();
        let (params, reply) = (Params::name(&self.config), Reply::name(&self.config));
        self.requests += &format!("  {method}: {{ params: {params}, reply: {reply} }},\n");
    }
}

pub fn typescript() -> String {
    let config = Config::new().with_large_int("number");
    let mut declarations =
        Declarations { config, seen: HashSet::new(), types: BTreeMap::new(), requests: String::new() };
    crate::request::declare_requests(&mut declarations);
    declarations.visit::<crate::ClientFrame>();
    declarations.visit::<crate::HostFrame>();
    let types = declarations.types.into_values().collect::<Vec<_>>().join("\n");
    format!(
        "// Generated from src-tauri/api by `npm run generate`. Do not edit.\n\n{types}\nexport type Requests = {{\n{}}};\n",
        declarations.requests
    )
}
