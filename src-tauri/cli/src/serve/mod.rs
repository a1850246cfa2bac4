//! `holdfast serve`: the views in a browser.

mod address;
mod guard;
mod socket;
mod token;
mod views;

use std::net::{IpAddr, Ipv4Addr};

use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use holdfast_api::{ApiError, ApiResult, ErrorCode};
use holdfast_client::Paths;
use tokio::net::TcpListener;

use self::address::{Address, PublicUrl};
use crate::exit::Exit;
use crate::print;

#[derive(clap::Args)]
pub struct Serve {
    /// The address to listen on. Any but loopback is open to the network, without encryption
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// Where browsers reach it, if that is a proxy or a name, such as https://holdfast.example.com
    #[arg(long, required_if_eq_any = [("bind", "0.0.0.0"), ("bind", "::")])]
    url: Option<PublicUrl>,
    /// The port. 0 takes any free one
    #[arg(long, default_value_t = 4653)]
    port: u16,
    /// Revoke every link given out so far
    #[arg(long)]
    new_token: bool,
}

pub async fn run(serve: Serve, paths: Paths, json: bool) -> ApiResult<Exit> {
    holdfast_client::logging::start(&paths, "serve")?;
    // Before the port is taken, so that revoking also works beside a server that is running.
    let token = token::establish(&paths, serve.new_token)?;
    if serve.new_token {
        print::note("Earlier links no longer work.");
    }
    views::check::<views::BuiltIn>()?;
    let failed = |error: std::io::Error| {
        let message = format!(
            "Port {} cannot be served on {}: {error}. Choose another with --port or --bind.",
            serve.port, serve.bind
        );
        ApiError::new(ErrorCode::Invalid, message)
    };
    let listener = TcpListener::bind((serve.bind, serve.port)).await.map_err(failed)?;
    let address = Address { bound: listener.local_addr().map_err(failed)?, public: serve.url };
    let url = format!("{}/#token={token}", address.origin());
    match json {
        true => print::json_line(&serde_json::json!({ "url": url })),
        false => {
            print::out(&url);
            address::qr_code(&url).iter().for_each(print::note);
        }
    }
    print::note("Anyone with this link can run commands as you. Ctrl-C stops serving; sessions go on.");
    if address.public.is_some() {
        print::note(format!("Listening on {}", address.bound));
    }
    if !serve.bind.is_loopback() {
        print::note("This address is open to the network, and not encrypted. Use it only inside a VPN or behind TLS.");
    }

    let routes = Router::new()
        .route("/socket", get(socket::upgrade))
        .fallback_service(get(views::file))
        .layer(middleware::from_fn_with_state(address, guard::check))
        .with_state(paths);
    let listener = listener.tap_io(|connection| {
        if let Err(error) = connection.set_nodelay(true) {
            tracing::warn!("small frames will be delayed: {error}");
        }
    });
    axum::serve(listener, routes).await.map_err(failed)?;
    Ok(Exit::Done)
}
