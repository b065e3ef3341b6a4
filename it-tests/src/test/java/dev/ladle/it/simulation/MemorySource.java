package dev.ladle.it.simulation;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.TableVersion;
import dev.ladle.common.run.Reporter;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.extractor.source.SourceMetadata;
import dev.ladle.extractor.source.Watermark;
import dev.ladle.extractor.source.Watermarks;
import dev.ladle.testkit.JdbcDatabase;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A database in memory. H2 runs the SQL, and the test sets what a real server's catalog would show:
 * the clock, the oldest open transaction and each TRUNCATE.
 */
public final class MemorySource implements AutoCloseable {
  private static final AtomicInteger COUNT = new AtomicInteger();
  private final JdbcDatabase database =
      new JdbcDatabase(
          "jdbc:h2:mem:shop"
              + COUNT.incrementAndGet()
              + ";DATABASE_TO_LOWER=TRUE;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE",
          "etl",
          "");

  Instant now;

  /** When the oldest open transaction began, or null. */
  Instant openSince;

  /** Rises whenever the table is emptied. */
  long generation;

  public MemorySource(Instant now) {
    this.now = now;
  }

  public JdbcDatabase database() {
    return database;
  }

  public SourceDatabase connect(Login login, int most, Reporter reporter) {
    SourceDatabase plain = Sources.connect(login, most, Reporter.NONE);
    Watermark watermark =
        new Watermark(
            now,
            requireNonNullElse(openSince, now),
            openSince == null ? null : "an open transaction",
            Map.of(),
            false,
            false);
    return overriding(
        SourceDatabase.class,
        plain,
        Map.of(
            "metadata",
                overriding(
                    SourceMetadata.class,
                    plain.metadata(),
                    Map.of(
                        "version",
                        new TableVersion("memory", generation, null, null, Map.of(), null, null))),
            "watermarks",
                overriding(
                    Watermarks.class,
                    plain.watermarks(),
                    Map.of("clock", now, "measure", watermark))));
  }

  /** Returns an object that gives fixed answers to some methods. */
  private static <T> T overriding(Class<T> type, T original, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) -> {
              try {
                return method.getName().equals("equals")
                    ? self == arguments[0]
                    : answers.containsKey(method.getName())
                        ? answers.get(method.getName())
                        : method.invoke(original, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  @Override
  public void close() throws SQLException {
    database.execute("SHUTDOWN");
  }
}
