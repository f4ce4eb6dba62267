-- Loads $orders rows, indexes them, and runs joins, groups, windows and updates.
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, amount REAL, day TEXT, note TEXT);

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
INSERT INTO customers SELECT i, printf('customer-%05d', i * 7919 % 5000), i % 17 FROM n;

WITH RECURSIVE n(i, x) AS (
  SELECT 1, 1 UNION ALL SELECT i + 1, x * 48271 % 2147483647 FROM n WHERE i < $orders)
INSERT INTO orders
SELECT i, 1 + x % 5000, x % 100000 / 100.0, date('2020-01-01', (x % 1400) || ' days'), hex(x) FROM n;

CREATE INDEX orders_by_customer ON orders (customer, day);
CREATE INDEX orders_by_note ON orders (note);

SELECT region, count(*), round(sum(amount)) FROM orders JOIN customers ON customers.id = customer
GROUP BY region ORDER BY region;
SELECT substr(day, 1, 4) AS year, count(DISTINCT customer), max(amount) FROM orders GROUP BY year;
SELECT count(*) FROM orders WHERE note LIKE '%3137%';
SELECT round(max(running)) FROM (
  SELECT sum(amount) OVER (PARTITION BY customer ORDER BY day) AS running FROM orders);

UPDATE orders SET amount = amount * 1.1, note = lower(note) || 'x' WHERE id % 3 = 0;
DELETE FROM orders WHERE customer IN (SELECT id FROM customers WHERE region < 4);
SELECT name, (SELECT round(avg(amount), 2) FROM orders WHERE customer = customers.id) AS mean
FROM customers ORDER BY mean DESC, name LIMIT 5;
