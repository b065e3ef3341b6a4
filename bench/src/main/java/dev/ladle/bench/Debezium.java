package dev.ladle.bench;

import dev.ladle.testkit.servers.Programs;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Debezium's embedded engine as a peer. It only counts the changes. Reflection keeps its jars out
 * of the build.
 */
public final class Debezium {
  private static final String SETTINGS =
      """
      name=peer
      connector.class=io.debezium.connector.mysql.MySqlConnector
      topic.prefix=peer
      database.hostname=%s
      database.port=%d
      database.user=root
      database.password=
      database.server.id=4242
      table.include.list=%s.orders
      snapshot.mode=no_data
      include.schema.changes=false
      heartbeat.interval.ms=1000
      poll.interval.ms=10
      record.processing.order=UNORDERED
      offset.storage=org.apache.kafka.connect.storage.FileOffsetBackingStore
      offset.storage.file.filename=%4$s/offsets
      offset.flush.interval.ms=%5$d
      schema.history.internal=io.debezium.storage.file.history.FileSchemaHistory
      schema.history.internal.file.filename=%4$s/history
      """;

  private final Table table;
  private final Path state = Files.createTempDirectory("debezium");

  /** Has it note the log's present end. */
  Debezium(Table table) throws IOException {
    this.table = table;
    Programs.run(command(0, Duration.ZERO));
  }

  /** It saves its place at its first batch, so that is put back for each run. */
  Contender reading(long changes) throws IOException {
    Path offsets = state.resolve("offsets");
    byte[] start = Files.readAllBytes(offsets);
    return new Contender("Debezium, discarding", command(changes, Duration.ofDays(1)))
        .preparedBy(() -> Files.write(offsets, start));
  }

  private List<String> command(long changes, Duration saveEvery) throws IOException {
    return List.of(
        "timeout",
        "5m",
        PeerJars.JAVA,
        "-XX:+UseParallelGC",
        "-cp",
        PeerJars.holding(Debezium.class) + File.pathSeparator + PeerJars.resolve("debezium"),
        Debezium.class.getName(),
        SETTINGS.formatted(
            table.server().host(),
            table.server().port(),
            table.database(),
            state,
            saveEvery.toMillis()),
        Long.toString(changes));
  }

  /**
   * Takes the settings, and the number of changes to wait for. With none, it waits until its place
   * is saved.
   */
  public static void main(String[] arguments)
      throws ReflectiveOperationException, IOException, InterruptedException {
    Properties settings = new Properties();
    settings.load(new StringReader(arguments[0]));
    AtomicLong left = new AtomicLong(Long.parseLong(arguments[1]));
    Method topic = Class.forName("io.debezium.engine.ChangeEvent").getMethod("destination");
    Consumer<Object> counting =
        event -> {
          try {
            if (String.valueOf(topic.invoke(event)).endsWith(".orders")
                && left.decrementAndGet() == 0) {
              Runtime.getRuntime().halt(0);
            }
          } catch (ReflectiveOperationException e) {
            throw new LinkageError("a change has no topic", e);
          }
        };

    Class<?> builders = Class.forName("io.debezium.engine.DebeziumEngine$Builder");
    Object builder =
        Class.forName("io.debezium.engine.DebeziumEngine")
            .getMethod("create", Class.class)
            .invoke(null, Class.forName("io.debezium.embedded.Connect"));
    builders.getMethod("using", Properties.class).invoke(builder, settings);
    builders.getMethod("notifying", Consumer.class).invoke(builder, counting);
    Thread engine = new Thread((Runnable) builders.getMethod("build").invoke(builder));
    engine.start();

    File offsets = new File(settings.getProperty("offset.storage.file.filename"));
    while (engine.isAlive() && !(arguments[1].equals("0") && offsets.length() > 0)) {
      engine.join(1000);
    }
    Runtime.getRuntime().halt(engine.isAlive() ? 0 : 1);
  }
}
