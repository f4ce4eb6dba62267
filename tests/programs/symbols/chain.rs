pub struct Counter(u32);

impl Counter {
    #[inline(always)]
    fn inner(&mut self) {
        unsafe { std::arch::asm!("probe: nop") } // @inner
        self.0 += 1;
    }

    #[inline(never)]
    fn outer(&mut self) {
        self.inner(); // @outer
    }
}

fn main() {
    let mut counter = Counter(std::env::args().count() as u32);
    counter.outer();
    std::process::exit(counter.0 as i32);
}
