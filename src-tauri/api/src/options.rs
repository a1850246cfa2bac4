//! What an agent says about itself during a session.

wire! {
    #[derive(Default)]
    pub struct AgentState {
        pub options: Vec<ConfigOption>,
        pub commands: Vec<SlashCommand>,
        pub usage: Usage,
        pub limits: Vec<UsageLimit>,
        pub accepts_images: bool,
        pub can_fork: bool,
    }

    /// A picker, such as the model. One that is on or off has the choices `true` and `false`.
    pub struct ConfigOption {
        pub id: String,
        pub name: String,
        /// `model`, `mode`, `thought_level`, or a word of the agent's own.
        pub category: Option<String>,
        pub value: String,
        pub choices: Vec<Choice>,
    }

    pub struct Choice {
        pub value: String,
        pub name: String,
        pub description: Option<String>,
    }

    pub struct SlashCommand {
        pub name: String,
        pub description: String,
        pub hint: Option<String>,
    }

    #[derive(Default)]
    pub struct Usage {
        /// Tokens in the context.
        pub used: Option<u64>,
        pub size: Option<u64>,
        /// Of the whole session.
        pub cost: Option<Cost>,
    }

    pub struct Cost {
        pub amount: f64,
        pub currency: String,
    }

    pub struct UsageLimit {
        pub label: String,
        pub used_percent: Option<f64>,
        /// RFC 3339.
        pub resets_at: Option<String>,
        pub exceeded: bool,
    }
}
