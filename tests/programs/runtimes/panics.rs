// A panic that is caught, one that ends a thread, and one that ends the program.

#[inline(never)]
fn fail(number: u32) {
    panic!("failure {}", number);
}

fn main() {
    println!("{}", std::panic::catch_unwind(|| fail(1)).is_err());
    println!("{}", std::thread::spawn(|| fail(2)).join().is_err());
    fail(3);
}
