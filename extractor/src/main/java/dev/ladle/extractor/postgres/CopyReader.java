package dev.ladle.extractor.postgres;

import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.jdbc.connection.Dialect;
import dev.ladle.extractor.jdbc.connection.JdbcSession;
import dev.ladle.extractor.postgres.types.PostgresText;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Sql;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.SourceDatabase;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * Streams splits by binary COPY, each in a transaction of its own so that it holds its table no
 * longer than it must.
 *
 * @param snapshot the exported snapshot to join
 */
record CopyReader(Dialect dialect, JdbcSession session, @Nullable String snapshot)
    implements SourceDatabase.Reader {
  @Override
  public ValueLosses read(
      List<Sql> splits, RowMapping mapping, Batch batch, SourceDatabase.RowListener listener)
      throws IOException {
    CopyDecoder decoder = new CopyDecoder(mapping);
    for (Sql split : splits) {

      session.execute(
          PostgresDialect.BEGIN_SNAPSHOT
              + (snapshot == null
                  ? ""
                  : "; SET TRANSACTION SNAPSHOT " + PostgresText.literal(snapshot)));
      String copy = "COPY (" + dialect.inline(split).text() + "\n) TO STDOUT (FORMAT binary)";
      session.use(
          connection -> {
            CopyOut rows = connection.unwrap(PGConnection.class).getCopyAPI().copyOut(copy);
            try {
              boolean first = true;
              for (byte[] message; (message = rows.readFromCopy()) != null; first = false) {
                if (decoder.addRow(message, first, batch)) {
                  listener.added(message.length);
                }
              }
              return true;
            } catch (IOException
                | RuntimeException
                | Error e) { // The connection can do nothing else until the rest has been read.
              session.abort();
              throw e;
            }
          });
      session.rollback();
    }
    return decoder.losses();
  }
}
