//! The server through its protocol, on small trees and on the demo.

mod completion;
mod diagnostics;
mod editor;
mod hover;
mod navigation;
mod protocol;
mod rename;
