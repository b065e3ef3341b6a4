/** Works out what a logged DDL statement did to a table's rows. */
@NullMarked
package dev.ladle.extractor.mysql.binlog.ddl;

import org.jspecify.annotations.NullMarked;
