//! The boolgrow command.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    configure_allocator();
    boolgrow_cli::run(std::env::args_os()).into()
}

/// Makes glibc retain freed memory. By default it unmaps each large column when it is freed, and the kernel
/// must zero the pages of the next one. On a million rows that takes a quarter of a fit's time.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "mallopt has no safe equivalent")]
fn configure_allocator() {
    // SAFETY: `mallopt` takes two integers, and no other thread is running yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 30);
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
    }
}
