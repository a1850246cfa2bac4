//! `holdfast host stdio`: joins this machine's host to stdin and stdout. The host outlives it.

use futures::StreamExt;
use holdfast_api::{ApiError, ApiResult, Caller, ErrorCode, MAX_FRAME_BYTES};
use holdfast_client::{Link, Paths, caller};
use tokio::io::{AsyncWriteExt, stdin, stdout};
use tokio_util::codec::{FramedRead, LinesCodec};

/// The other end sends no environment: agents get this machine's own, from its login shell.
pub async fn run(paths: &Paths) -> ApiResult<()> {
    let Link { host, mut reader, mut writer } = Link::open(paths, &Caller { login_shell: true, ..caller() }).await?;
    let outward = async {
        // The first line break ends whatever a shell's start-up files have printed.
        let (mut out, mut next) = (stdout(), Some(format!("\n{}", serde_json::json!(host))));
        while let Some(line) = next {
            out.write_all((line + "\n").as_bytes()).await?;
            out.flush().await?;
            next = reader.next().await;
        }
        Ok(())
    };
    let inward = async {
        let mut lines = FramedRead::new(stdin(), LinesCodec::new_with_max_length(MAX_FRAME_BYTES));
        while let Some(line) = lines.next().await {
            writer.send(&line.map_err(std::io::Error::other)?).await.map_err(std::io::Error::other)?;
        }
        Ok(())
    };
    let ended: std::io::Result<()> = tokio::select! {
        ended = outward => ended,
        ended = inward => ended,
    };
    ended.map_err(|error| ApiError::new(ErrorCode::Disconnected, format!("The link ended: {error}.")))
}
