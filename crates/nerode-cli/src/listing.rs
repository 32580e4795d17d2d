//! Printing lines about each batch of the input, as it comes.

use anyhow::Result;
use nerode_io::read::{Batch, Batches};

use crate::Console;

/// Prints the pieces of text that `describe` makes of each batch, while the next is being read.
pub fn print(
    mut batches: Batches<'_>,
    console: &Console,
    mut describe: impl FnMut(&Batch) -> Result<Vec<Vec<u8>>> + Send,
) -> Result<()> {
    let mut next = || -> Result<_> {
        let Some(batch) = batches.next().transpose()? else { return Ok(None) };
        batch.notes.iter().for_each(|note| console.note(note));
        describe(&batch).map(Some)
    };
    let mut ready = next()?;
    while let Some(pieces) = ready {
        let print = || console.print(|out| pieces.iter().try_for_each(|text| out.write_all(text)));
        let (printed, following) = rayon::join(print, &mut next);
        ready = printed.and(following)?;
    }
    Ok(())
}
