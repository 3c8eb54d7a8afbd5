//! Listening, and what each path does. Every path starts with the secret.

mod guard;
mod store;
mod workers;

use std::net::{Ipv4Addr, TcpListener};
use std::process::{Command, Stdio};
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use axum::{Json, Router, middleware};
use serde_json::{Value, json};
use toolchain::Target;

use self::guard::Guard;
use self::store::Store;
use self::workers::Workers;
use crate::launch::{Launch, Opening};
use crate::outside::{compilers, python};

type Page = &'static [(&'static str, &'static [u8])];

/// The page's files, or why it could not be built.
const PAGE: Result<Page, &str> = include!(concat!(env!("OUT_DIR"), "/page.rs"));

/// The browser keeps its own copy of the work for each port, so the same one is tried first.
const USUAL_PORT: u16 = 7415;
const LARGEST_REQUEST: usize = 8 << 20;

struct Server {
    page: Page,
    opening: Opening,
    store: Store,
    workers: Workers,
}

type Shared = State<Arc<Server>>;

pub fn serve(launch: Launch) -> Result<(), String> {
    let page = PAGE.map_err(|reason| {
        format!(
            "this vitric was built without the explorer's page, because {reason}\n\
             Install Node.js 20.19 or later with npm, run 'cargo clean -p vitric-explore' and build again"
        )
    })?;
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = launch.port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind).map_err(|error| {
        format!("cannot listen on port {}: {}", launch.port.unwrap_or(USUAL_PORT), toolchain::describe(&error))
    })?;
    let run = || {
        toolchain::host::ignore_broken_pipes();
        let (address, guard) = (listener.local_addr()?, Arc::new(Guard::new(launch.allowed_hosts.clone())?));
        println!("The explorer is at http://{address}/{}/", guard.secret);
        launch.allowed_hosts.iter().for_each(|host| println!("and through {host} at the same path"));
        println!("Press Ctrl-C to stop it.");
        if !launch.stays_closed {
            open_browser(&format!("http://{address}/{}", guard.ticket));
        }
        let server = Server { page, opening: launch.opening, store: Store::of_user(), workers: Workers::new()? };
        let router = routes(&guard.secret)
            .with_state(Arc::new(server))
            .layer(middleware::from_fn_with_state(guard, guard::check));
        listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            use axum::serve::ListenerExt;
            axum::serve(
                tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| _ = stream.set_nodelay(true)),
                router,
            )
            .await
        })
    };
    run().map_err(|error| format!("cannot serve the explorer: {}", toolchain::describe(&error)))
}

fn open_browser(url: &str) {
    let usual = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let opener = std::env::var("BROWSER").ok().filter(|name| !name.is_empty()).unwrap_or(usual.into());
    // The URL has been printed, so there is nothing to add if this fails.
    if let Ok(mut child) =
        Command::new(opener).arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    {
        std::thread::spawn(move || child.wait());
    }
}

fn routes(secret: &str) -> Router<Arc<Server>> {
    let at = |path: &str| format!("/{secret}/{path}");
    Router::new()
        .route(&at(""), get(|server| file(server, Path("index.html".into()))))
        .route(&at("{name}"), get(file))
        .route(&at("api/setup"), get(setup))
        .route(&at("api/job"), post(job))
        .route(&at("api/session/{id}"), post(session))
        .route(&at("api/compare"), post(|Json(request)| async { Json(compilers::compile(request).await) }))
        .route(&at("api/python"), post(|Json(request)| async { Json(python::run(request).await) }))
        .route(&at("api/work"), get(|State(server): Shared| async move { Json(server.store.recent()) }))
        .route(&at("api/work/{id}"), put(save).get(load))
        .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
}

async fn file(State(server): Shared, Path(name): Path<String>) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript",
    };
    match server.page.iter().find(|file| file.0 == name) {
        Some(&(_, bytes)) => ([(header::CONTENT_TYPE, kind)], bytes).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn setup(State(server): Shared) -> Json<Value> {
    let installed = compilers::installed();
    let describe = |target: &Target| {
        json!({
            "name": target.facts().name,
            "hasIntelSyntax": toolchain::inspect::has_intel_syntax(*target),
            "takesSimpleC": target.facts().takes_simple_c,
            "compilers": installed.iter().filter(|it| it.flags_for(*target).is_some()).map(|it| &it.name).collect::<Vec<_>>(),
        })
    };
    let targets: Vec<_> = Target::ALL.iter().map(describe).collect();
    Json(json!({ "targets": targets, "opening": server.opening, "latest": server.store.latest() }))
}

fn json_bytes(bytes: Vec<u8>) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], bytes).into_response()
}

async fn job(State(server): Shared, request: Bytes) -> Response {
    json_bytes(server.workers.once(&request).await)
}

async fn session(State(server): Shared, Path(id): Path<String>, request: Bytes) -> Response {
    json_bytes(server.workers.in_session(id, &request).await)
}

async fn save(State(server): Shared, Path(id): Path<String>, Json(work): Json<Value>) -> Response {
    match server.store.save(&id, &work) {
        Ok(()) => StatusCode::NO_CONTENT.into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, toolchain::describe(&error)).into_response(),
    }
}

async fn load(State(server): Shared, Path(id): Path<String>) -> Result<Json<Value>, StatusCode> {
    server.store.load(&id).map(Json).ok_or(StatusCode::NOT_FOUND)
}
