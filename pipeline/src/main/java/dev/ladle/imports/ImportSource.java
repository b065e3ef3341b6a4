package dev.ladle.imports;

import dev.ladle.extract.Selection;
import dev.ladle.mysql.Catalog;
import dev.ladle.mysql.Database;
import dev.ladle.mysql.Sql;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an import reads. */
public sealed interface ImportSource {
  /** The columns to copy, in order; empty for all. */
  List<String> columns();

  Selection select(Database database) throws IOException;

  /** The table's name, or the query's text. */
  String text();

  /** The condition that the user wrote. */
  @Nullable String filter();

  /** A table or a view. */
  record Table(String text, List<String> columns, @Nullable String filter) implements ImportSource {
    @Override
    public Selection select(Database database) {
      return new Selection(new Catalog(database).table(text), Sql.condition(filter));
    }
  }

  /** The result of a SELECT. */
  record Query(String text, List<String> columns) implements ImportSource {
    @Override
    public Selection select(Database database) throws IOException {
      return new Selection(new Catalog(database).query(text), Sql.TRUE);
    }

    @Override
    public @Nullable String filter() {
      return null;
    }
  }
}
