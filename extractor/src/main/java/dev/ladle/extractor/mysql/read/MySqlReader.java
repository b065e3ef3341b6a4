package dev.ladle.extractor.mysql.read;

import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.mysql.types.RowDecoder;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.util.List;

/** Streams splits over MySQL's binary protocol. */
public record MySqlReader(JdbcSession session) implements SourceDatabase.Reader {
  @Override
  public ValueLosses read(
      List<Sql> splits, RowMapping mapping, Batch batch, SourceDatabase.RowListener listener)
      throws IOException {
    RowDecoder decoder = new RowDecoder(mapping);
    for (Sql split : splits) {
      session.stream(
          split,
          result -> {
            decoder.begin(result);
            for (long bytes; (bytes = decoder.addNextRow(result, batch)) >= 0; ) {
              listener.added(bytes);
            }
          });
    }
    return decoder.losses();
  }
}
