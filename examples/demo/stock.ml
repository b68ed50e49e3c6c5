.LOGTABLE shop.stock_log;
.LOGON dw/loader,secret;

.BEGIN IMPORT MLOAD TABLES shop.stock;

.LAYOUT move;
  .FIELD sku      * VARCHAR(6);
  .FIELD name     * VARCHAR(20);
  .FIELD change   * VARCHAR(10);
  .FIELD moved_on * VARCHAR(10);

.DML LABEL book DO INSERT FOR MISSING UPDATE ROWS;
  UPDATE shop.stock SET on_hand = on_hand + :change, moved_on = :moved_on WHERE sku = :sku;
  INSERT INTO shop.stock VALUES (:sku, :name, :change, :moved_on);

.IMPORT INFILE moves.txt FROM 2 FORMAT VARTEXT '|' LAYOUT move APPLY book;

.END MLOAD;
.LOGOFF;
