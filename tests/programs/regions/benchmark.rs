// As gungraun lays out a benchmark.
mod bench {
    pub mod __gungraun_wrapper_mod {
        #[inline(never)]
        pub fn sum(count: u64) -> u64 {
            (0..count).map(|value| unsafe { std::ptr::read_volatile(&value) }).sum()
        }
    }
}

fn main() {
    let count = std::env::args().count() as u64 * 1000;
    println!("{}", bench::__gungraun_wrapper_mod::sum(count));
}
