CREATE DATABASE shop;

CREATE SET TABLE shop.stock (
  sku      CHAR(6) NOT NULL,
  name     VARCHAR(20),
  on_hand  INTEGER NOT NULL CHECK (on_hand >= 0),
  moved_on DATE FORMAT 'YYYY-MM-DD'
) UNIQUE PRIMARY INDEX (sku);

INSERT INTO shop.stock VALUES ('BOLT08', 'Bolt, 8 mm', 120, DATE '2025-03-01');
INSERT INTO shop.stock VALUES ('ROPE20', 'Rope, 20 m', 4, DATE '2025-03-01');
