package dev.ladle.extractor.jdbc.read;

import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.jdbc.types.ResultDecoder;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.SourceType;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.util.List;

/** Streams splits through a driver's result sets. */
public record JdbcReader(JdbcPool database, JdbcSession session) implements SourceDatabase.Reader {
  // A large object's size is unknown, and some drivers hold whole rows of them.

  private static final long LARGE_OBJECT_BYTES = 64 << 10;
  private static final long USUAL_BYTES = 16;

  @Override
  public ValueLosses read(
      List<Sql> splits, RowMapping mapping, Batch batch, SourceDatabase.RowListener listener)
      throws IOException {
    ResultDecoder decoder = new ResultDecoder(mapping, database.values());
    long rowBytes =
        mapping.columns().stream()
            .map(SourceColumn::type)
            .mapToLong(
                type ->
                    !type.holdsCharacters() && type.family() != SourceType.Family.BINARY
                        ? USUAL_BYTES
                        : type.size() == 0
                            ? LARGE_OBJECT_BYTES
                            : Math.min(type.size(), LARGE_OBJECT_BYTES))
            .sum();
    for (Sql split : splits) {
      session.stream(
          split,
          rowBytes,
          rows -> {
            while (rows.next()) {
              listener.added(decoder.addRow(rows, batch));
            }
          });
    }
    return decoder.losses();
  }
}
