/* Build the libraries first: see docs/extensions.md. */
.LOGTABLE squares_log;
.LOGON demo/ada,secret;
CREATE TABLE squares (n INTEGER NOT NULL, square BIGINT) UNIQUE PRIMARY INDEX (n);
.BEGIN MLOAD TABLES squares NOTIFY MEDIUM EXIT log_exit.so TEXT 'events.txt';
.LAYOUT pair;
.FIELD n * INTEGER;
.FIELD square * BIGINT;
.DML LABEL put;
INSERT INTO squares VALUES (:n, :square);
.IMPORT INMOD squares_inmod.so USING (1000) LAYOUT pair APPLY put;
.END MLOAD;
.LOGOFF;
