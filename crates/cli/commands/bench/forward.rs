//! Options that are checked here and meant for another process.

use std::{collections::BTreeSet, ffi::OsString, marker::PhantomData, num::NonZeroUsize};

use clap::{ArgMatches, Args, Command, FromArgMatches, parser::ValueSource};

const THREADS: &str = "threads";

/// The options of `T` that the user gave, as words for a command line. `--threads` takes a list,
/// and is kept apart.
pub struct Forwarded<T> {
    pub words: Vec<OsString>,
    pub threads: BTreeSet<NonZeroUsize>,
    options: PhantomData<T>,
}

impl<T: Args> FromArgMatches for Forwarded<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut words = Vec::new();
        for option in T::augment_args(Command::new("forwarded")).get_arguments() {
            let id = option.get_id().as_str();
            let (Some(long), Some(ValueSource::CommandLine)) =
                (option.get_long().filter(|_| id != THREADS), matches.value_source(id))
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
        let threads = matches.get_many(THREADS).into_iter().flatten().copied().collect();
        Ok(Self { words, threads, options: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl<T: Args> Args for Forwarded<T> {
    fn augment_args(command: Command) -> Command {
        T::augment_args(command).mut_arg(THREADS, |option| {
            let help = "The number of threads, or several to compare [default: every processor]";
            option.value_delimiter(',').value_name("N,...").help(help)
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}
