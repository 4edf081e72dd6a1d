//! Options that are checked here and meant for another process.

use std::{ffi::OsString, marker::PhantomData};

use clap::{ArgMatches, Args, Command, FromArgMatches, parser::ValueSource};

/// The options of `T` that the user gave, as words for a command line.
pub struct Forwarded<T> {
    pub words: Vec<OsString>,
    options: PhantomData<T>,
}

impl<T: Args> FromArgMatches for Forwarded<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut words = Vec::new();
        for option in T::augment_args(Command::new("forwarded")).get_arguments() {
            let id = option.get_id().as_str();
            let (Some(long), Some(ValueSource::CommandLine)) =
                (option.get_long(), matches.value_source(id))
            else {
                continue;
            };
            words.extend(matches.get_raw(id).into_iter().flatten().map(|value| {
                let mut word = OsString::from(format!("--{long}"));
                if option.get_action().takes_values() {
                    word.extend(["=".as_ref(), value]);
                }
                word
            }));
        }
        Ok(Self { words, options: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl<T: Args> Args for Forwarded<T> {
    fn augment_args(command: Command) -> Command {
        T::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        T::augment_args_for_update(command)
    }
}
