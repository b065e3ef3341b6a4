package dev.ladle.extractor.mysql.binlog;

import dev.ladle.extractor.jdbc.connection.JdbcException;
import dev.ladle.extractor.jdbc.connection.JdbcPool;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.schema.Sql;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds how long a server keeps its binary log. */
final class LogRetention {
  private static final Duration ADVISED = Duration.ofDays(7);

  /** Unless it is told otherwise, RDS purges a file with its next backup. */
  private static final Duration ON_RDS = Duration.ofMinutes(5);

  private LogRetention() {}

  static Optional<ChangeLog.Retention> of(
      JdbcPool database, Map<String, String> settings, String set) {
    long seconds = Long.parseLong(settings.getOrDefault("binlog_expire_logs_seconds", "0"));
    // MariaDB gives a fraction, and the seconds too.
    long days = (long) Double.parseDouble(settings.getOrDefault("expire_logs_days", "0"));
    Duration kept =
        "OFF".equals(settings.get("binlog_expire_logs_auto_purge"))
            ? Duration.ZERO
            : seconds > 0 ? Duration.ofSeconds(seconds) : Duration.ofDays(days);
    Stream<ChangeLog.Retention> own =
        kept.isZero()
            ? Stream.empty()
            : Stream.of(
                new ChangeLog.Retention(
                    kept,
                    seconds > 0
                        ? set + "  binlog_expire_logs_seconds = " + ADVISED.toSeconds()
                        : set + "  expire_logs_days = " + ADVISED.toDays()));
    return Stream.concat(
            own,
            onRds(database)
                .map(
                    time ->
                        new ChangeLog.Retention(
                            time,
                            "CALL mysql.rds_set_configuration('binlog retention hours', "
                                + ADVISED.toHours()
                                + ")")))
        .min(Comparator.comparing(ChangeLog.Retention::kept));
  }

  /** An account may have the right to either statement, and other servers know neither. */
  private static Stream<Duration> onRds(JdbcPool database) {
    for (String query :
        List.of(
            "SELECT name, value FROM mysql.rds_configuration",
            "CALL mysql.rds_show_configuration()")) {
      try {
        return database
            .list(
                Sql.of(query),
                row ->
                    !row.getString(1).equals("binlog retention hours")
                        ? Optional.<Duration>empty()
                        : Optional.of(
                            row.getLong(2) == 0 ? ON_RDS : Duration.ofHours(row.getLong(2))))
            .stream()
            .flatMap(Optional::stream);
      } catch (JdbcException e) {
        if (e.isTransient()) {
          throw e;
        }
      }
    }
    return Stream.empty();
  }
}
