package dev.ladle.pipeline.imports;

import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an import reads. */
public sealed interface ImportSource {
  /** Returns the columns to copy, in order; empty for all. */
  List<String> columns();

  Selection select(SourceDatabase database) throws IOException;

  /** Returns the table's name, or the query's text. */
  String text();

  /** Returns the condition that the user wrote. */
  @Nullable String filter();

  /** A table or a view. */
  record Table(String text, List<String> columns, @Nullable String filter) implements ImportSource {
    @Override
    public Selection select(SourceDatabase database) {
      return new Selection(database.metadata().table(text), Sql.condition(filter));
    }
  }

  /** The result of a SELECT. */
  record Query(String text, List<String> columns) implements ImportSource {
    @Override
    public Selection select(SourceDatabase database) throws IOException {
      return new Selection(database.metadata().query(text), Sql.TRUE);
    }

    @Override
    public @Nullable String filter() {
      return null;
    }
  }
}
