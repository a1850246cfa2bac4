//! Where Holdfast keeps things.

use std::path::PathBuf;

use holdfast_api::{ApiError, ApiResult, ErrorCode};

#[derive(Clone, Debug)]
pub struct Paths {
    pub data: PathBuf,
    pub config: PathBuf,
}

impl Paths {
    /// `HOLDFAST_HOME`, or else the platform's folders.
    pub fn from_environment() -> ApiResult<Self> {
        if let Some(home) = std::env::var_os("HOLDFAST_HOME").filter(|home| !home.is_empty()) {
            let home = std::path::absolute(home)
                .map_err(|error| ApiError::new(ErrorCode::Storage, format!("HOLDFAST_HOME is unusable: {error}.")))?;
            return Ok(Self::within(home));
        }
        let folders = directories::ProjectDirs::from("", "", "holdfast")
            .ok_or_else(|| ApiError::new(ErrorCode::Storage, "There is no home folder. Set HOME or HOLDFAST_HOME."))?;
        Ok(Self { data: folders.data_local_dir().into(), config: folders.config_dir().into() })
    }

    pub fn within(home: PathBuf) -> Self {
        Self { data: home.clone(), config: home }
    }

    pub fn database(&self) -> PathBuf {
        self.data.join("holdfast.db")
    }

    pub fn settings(&self) -> PathBuf {
        self.config.join("settings.toml")
    }

    pub fn logs(&self) -> PathBuf {
        self.data.join("logs")
    }

    pub fn frame_log(&self, session: &holdfast_api::SessionId) -> PathBuf {
        self.logs().join("frames").join(format!("{session}.jsonl"))
    }

    pub fn process_records(&self) -> PathBuf {
        self.data.join("processes")
    }
}
