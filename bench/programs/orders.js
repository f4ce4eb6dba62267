// Builds, serialises, parses, sorts and groups orders, long enough for the optimiser to take part.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;

class Order {
  constructor({ customer, items }) {
    this.customer = customer;
    this.quantity = items.reduce((sum, item) => sum + Number(/^(\d+) x/.exec(item)[1]), 0);
  }
}

for (let round = Number(process.argv[2]); round > 0; --round) {
  const stored = JSON.stringify(
    Array.from({ length: 10000 }, () => ({
      customer: `customer-${random(500)}`,
      items: Array.from({ length: 1 + random(5) }, () => `${random(20)} x part ${random(99)}`),
    })),
  );
  const orders = JSON.parse(stored).map((fields) => new Order(fields));
  const quantities = new Map();
  for (const { customer, quantity } of orders.sort((a, b) => a.quantity - b.quantity)) {
    quantities.set(customer, (quantities.get(customer) ?? 0) + quantity);
  }
  console.log(Math.max(...quantities.values()));
}
