//! The scene format of raytile.
//!
//! A [`Scene`] is the format as plain data: read it from TOML or JSON, build or edit it in code,
//! write it back. A [`Document`] is a scene that remembers its text, so that any [`Problem`], even
//! one that a plug-in finds much later, can become an [`Error`] that shows the line.
//! [`Document::lower`] reads the files that the scene names and gives the trees of
//! [`raytile_model::Object`]s that the tracer compiles.
//!
//! ```
//! use raytile_scene::{Document, FileCache, Loader, Names, Syntax};
//!
//! let text = r#"objects = [{ type = "sphere", radius = 2 }]"#;
//! let mut document = Document::parse(text, Syntax::Toml, "ball.toml".as_ref(), &Names::default())?;
//! document.scene.objects[0].velocity = [1.0, 0.0, 0.0];
//! let lowered = document.lower(&mut Loader::new(&mut FileCache::default()))?;
//! assert_eq!(lowered.objects[0].velocity.x, 1.0);
//! # Ok::<(), raytile_scene::Error>(())
//! ```

mod bare;
mod bounds;
mod document;
mod error;
mod flat;
mod format;
mod input;
mod keys;
mod lower;
mod memory;
mod overrides;
mod problem;
mod read;
mod restage;
mod rig;
mod staging;
mod stamp;
mod studio;
mod text;
mod validate;
mod written;

pub use bare::{Axis, Cut, ModelView, Viewpoint};
pub use document::Document;
pub use error::{Error, Place};
pub use format::*;
pub use lower::{CustomShapes, FileCache, LoadProgress, Loader, Lowered, StandIn};
pub use memory::{MemoryModel, MemoryModels, MemoryScene};
pub use overrides::Override;
pub use problem::{Problem, Step};
pub use raytile_import as models;
pub use raytile_model::LARGEST;
pub use stamp::FileStamp;
pub use text::{MAX_TEXT_SIZE, Syntax};
