//! Why a machine cannot be reached, in words that say what to do about it.

use holdfast_api::*;

/// Begins the line on which a machine names its platform.
pub const PLATFORM: &str = "holdfast-platform ";

#[derive(Clone, PartialEq)]
pub struct Failure {
    pub problem: ApiError,
    pub remedy: Remedy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    /// It may pass by itself.
    Wait,
    /// Quick retries would only fill the server's log with failed logins.
    User,
    Install,
}

/// What is known of a link that ended before it was of use.
pub struct Attempt<'a> {
    pub name: &'a MachineName,
    pub reach: &'a Reach,
    pub stderr: &'a str,
    /// This machine's, as `uname -sm` prints it.
    pub platform: &'a str,
}

fn unreachable(message: String) -> ApiError {
    ApiError::new(ErrorCode::Unreachable, message)
}

pub fn connecting(name: &MachineName) -> ApiError {
    unreachable(format!("{name} has not answered yet."))
}

pub fn dropped(name: &MachineName) -> ApiError {
    unreachable(format!("The link to {name} dropped before it had answered. Look again once it is back."))
}

impl Failure {
    pub fn new(message: String, remedy: Remedy) -> Self {
        Self { problem: unreachable(message), remedy }
    }

    pub fn silent(name: &MachineName) -> Self {
        Self::new(format!("{name} does not answer. Check the machine and the network."), Remedy::Wait)
    }
}

impl Attempt<'_> {
    pub fn ended(&self, status: Option<i32>) -> Failure {
        const NOT_FOUND: i32 = 127;
        const SSH_FAILED: i32 = 255;
        let name = self.name;
        let said = |words: &str| self.stderr.contains(words);
        let (message, remedy) = match (self.reach, status) {
            (_, Some(NOT_FOUND)) => return self.needs_install(format!("Holdfast is not installed on {name}.")),
            (Reach::Command { .. }, _) => {
                (format!("The command for {name} ended without reaching `holdfast host stdio`."), Remedy::Wait)
            }
            (Reach::Ssh { destination }, Some(SSH_FAILED)) => match () {
                () if said("REMOTE HOST IDENTIFICATION HAS CHANGED") || said("has changed and you have requested") => (
                    format!(
                        "The host key of {name} has changed, so nothing was sent. Someone may be in between. \
                         If the machine was set up anew, remove the old key with `ssh-keygen -R`."
                    ),
                    Remedy::User,
                ),
                () if said("Host key verification failed") => (
                    format!("The host key of {name} is not known yet. Run `ssh {destination}` once and check the key."),
                    Remedy::User,
                ),
                () if said("Permission denied (") || said("Too many authentication failures") => (
                    format!(
                        "{name} refused the login. Holdfast cannot type a password: load your key with `ssh-add`, \
                         or put it on the machine with `ssh-copy-id {destination}`."
                    ),
                    Remedy::User,
                ),
                () if said("Could not resolve hostname") => (
                    format!(
                        "No host called “{destination}” was found. Check the name, your SSH config and the network."
                    ),
                    Remedy::Wait,
                ),
                () => (format!("{name} cannot be reached. Check that `ssh {destination}` works."), Remedy::Wait),
            },
            (Reach::Ssh { .. }, _) => (format!("Holdfast could not start on {name}."), Remedy::Wait),
        };
        self.failure(message, remedy)
    }

    pub fn other_version(&self, version: &str) -> Failure {
        let version = holdfast_session::one_line(version, 40);
        self.needs_install(format!("{} has Holdfast {version}, and this is {VERSION}.", self.name))
    }

    fn needs_install(&self, cause: String) -> Failure {
        let theirs = self.stderr.lines().find_map(|line| Some(line.split_once(PLATFORM)?.1.trim()));
        let (next, remedy) = match theirs.filter(|_| matches!(self.reach, Reach::Ssh { .. })) {
            Some(theirs) if theirs == self.platform => {
                ("This machine's program can be copied over.".into(), Remedy::Install)
            }
            Some(theirs) => (format!("Install Holdfast {VERSION} for {theirs} there."), Remedy::User),
            None => (format!("Install Holdfast {VERSION} there."), Remedy::User),
        };
        self.failure(format!("{cause} {next}"), remedy)
    }

    fn failure(&self, message: String, remedy: Remedy) -> Failure {
        let lines: Vec<_> = self
            .stderr
            .lines()
            .filter_map(|line| line.split(PLATFORM).next())
            .filter(|line| !line.is_empty())
            .collect();
        Failure { problem: unreachable(message).with_detail(lines.join("\n")), remedy }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn missing_on(theirs: &str) -> Failure {
        let (name, reach) = ("box".into(), Reach::Ssh { destination: "box".into() });
        let stderr = format!("{PLATFORM}{theirs}\n");
        Attempt { name: &name, reach: &reach, stderr: &stderr, platform: "Linux x86_64" }.ended(Some(127))
    }

    #[test]
    fn the_program_is_offered_only_to_a_machine_of_the_same_platform() {
        assert_eq!(missing_on("Linux x86_64").remedy, Remedy::Install);
        let other = missing_on("Darwin arm64");
        assert_eq!(other.remedy, Remedy::User);
        assert!(other.problem.message.contains("for Darwin arm64"));
    }
}
