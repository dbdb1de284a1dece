//! argus-append memory COUNT     appends in memory, and prints the seconds taken
//! argus-append file COUNT PATH  appends with a sync each, and prints the seconds taken
//! argus-append lines PATH       appends once for each line of input, and prints SEQ:HASH

use std::{env, error::Error, hint::black_box, io, time::Instant};

use argus_ledger::{AuditEvent, AuditLedgerWriter, FileLedger, InMemoryLedger, LedgerError};

fn append(ledger: &impl AuditLedgerWriter) -> Result<AuditEvent, LedgerError> {
    ledger.append(
        "agent.observation",
        "autonomous_worker_alpha",
        r#"{"gate":"nist_sp_800_53_au2","status":"ok"}"#,
    )
}

fn time(ledger: &impl AuditLedgerWriter, count: u64) -> Result<(), LedgerError> {
    let start = Instant::now();
    for _ in 0..count {
        black_box(append(ledger)?);
    }
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["memory", count] => time(&InMemoryLedger::new(), count.parse()?)?,
        ["file", count, path] => time(&FileLedger::new(path)?, count.parse()?)?,
        ["lines", path] => {
            let ledger = FileLedger::new(path)?;
            for line in io::stdin().lines() {
                line?;
                let event = append(&ledger)?;
                println!("{}:{}", event.sequence, event.event_hash);
            }
        }
        _ => return Err("usage: memory COUNT | file COUNT PATH | lines PATH".into()),
    }
    Ok(())
}
