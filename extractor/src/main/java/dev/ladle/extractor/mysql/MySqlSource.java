package dev.ladle.extractor.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.extractor.export.ExportMode;
import dev.ladle.extractor.export.Exporter;
import dev.ladle.extractor.jdbc.JdbcSource;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.mysql.binlog.Binlog;
import dev.ladle.extractor.mysql.binlog.BinlogServer;
import dev.ladle.extractor.mysql.checksum.MySqlChecksums;
import dev.ladle.extractor.mysql.connection.MySqlDialect;
import dev.ladle.extractor.mysql.connection.MySqlLogin;
import dev.ladle.extractor.mysql.export.MySqlExporter;
import dev.ladle.extractor.mysql.metadata.MySqlMetadata;
import dev.ladle.extractor.mysql.read.KeyCollisions;
import dev.ladle.extractor.mysql.read.MySqlReader;
import dev.ladle.extractor.mysql.read.MySqlSharedSnapshot;
import dev.ladle.extractor.mysql.read.MySqlSplitter;
import dev.ladle.extractor.mysql.read.MySqlTableWatch;
import dev.ladle.extractor.mysql.window.MySqlWatermarks;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.extractor.source.Checksums;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.source.Splitter;
import dev.ladle.extractor.source.Watermarks;
import dev.ladle.extractor.split.SplitSizes;
import java.io.IOException;
import java.io.Reader;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MySQL or MariaDB as a source. */
public final class MySqlSource extends JdbcSource {
  private final MySqlMetadata metadata;
  private @Nullable BinlogServer binlog;

  public MySqlSource(MySqlLogin login, int maxConnections, Reporter reporter) {
    super(MySqlDialect.connect(login, maxConnections, reporter), login.address());
    metadata = new MySqlMetadata(pool);
  }

  @Override
  public SourceMetadata metadata() {
    return metadata;
  }

  @Override
  public Splitter splitter(int readers, long maxRowsPerSecond) {
    return new MySqlSplitter(pool, metadata, new SplitSizes(readers, maxRowsPerSecond));
  }

  @Override
  public <R> R read(Reporter reporter, Tasks.Work<Reader, R> work) throws IOException {
    return pool.retrying(reporter, session -> work.run(new MySqlReader(session)));
  }

  @Override
  public SharedSnapshot sharedSnapshot(Relation relation, int readers, Reporter reporter)
      throws IOException {
    return MySqlSharedSnapshot.open(pool, relation, readers, reporter);
  }

  @Override
  public TableWatch watch(Relation relation) throws IOException {
    return new MySqlTableWatch(pool, relation);
  }

  @Override
  public void checkKeyCollisions(Selection rows, List<SourceColumn> key, ValueLosses losses) {
    KeyCollisions.check(pool, rows, key, losses);
  }

  @Override
  public Watermarks watermarks() {
    return new MySqlWatermarks(pool);
  }

  @Override
  public Checksums checksums() {
    return new MySqlChecksums(pool);
  }

  @Override
  public Exporter exporter(ExportMode mode, Reporter reporter) {
    return new MySqlExporter(pool, metadata, mode, reporter);
  }

  // This is the server's own text, because the driver refuses zero dates and long times.

  @Override
  public @Nullable String show(ResultSet row, int column) throws SQLException {
    byte[] value = row.getBytes(column);
    if (value == null) {
      return null;
    }
    return switch (row.getMetaData().getColumnType(column)) {
      case Types.BIT -> new BigInteger(1, value).toString();
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY ->
          HexFormat.ofDelimiter(" ").formatHex(value);
      default -> new String(value, UTF_8);
    };
  }

  @Override
  public synchronized ChangeLog changeLog(LogCache cache) {
    if (binlog == null) {
      binlog = new BinlogServer(pool);
    }
    return new Binlog(pool, binlog, cache);
  }
}
