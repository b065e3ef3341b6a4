package dev.ladle.it.simulation;

import dev.ladle.cli.command.Host;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.run.MemoryBudget;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.tables.manifest.SyncMode;
import dev.ladle.tables.registry.Tables;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.StandingClock;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/**
 * The life of one table, which a seed decides. After each command, what is published is held to the
 * {@link Model}.
 */
final class Simulation implements AutoCloseable {
  private static final Instant START = Instant.parse("2024-02-27T05:00:00Z");

  /** A sync, which a later run's recovery may still publish. */
  private record Attempt(Application.State source, SyncPeriod last) {}

  private final long seed;
  private final RandomGenerator random;
  private final Scenario scenario;
  private final MemoryStore store;
  private final MemorySource source = new MemorySource(START);
  private final List<String> story = new ArrayList<>();
  private final Application application;
  private final Model model;
  private final List<Attempt> attempts = new ArrayList<>();

  /** Each period as it was last seen. One that a crash has hidden stays here. */
  private final NavigableMap<SyncPeriod, Copy.Period> published = new TreeMap<>();

  /** The versions that have been erased. */
  private final Set<Integer> gone = new HashSet<>();

  private boolean loaded;
  private boolean edited;
  private int nights;

  Simulation(long seed) throws SQLException {
    this.seed = seed;
    random = new SplittableRandom(seed);
    scenario = Scenario.draw(random);
    store = new MemoryStore(scenario.renames());
    application = new Application(scenario, random, source, story::add);
    model = new Model(scenario, application);
  }

  /** Returns every write, command and fault so far. */
  List<String> story() {
    return story;
  }

  /** Returns how many times it ran sync. */
  int run(int periods) throws SQLException, IOException {
    application.liveUntil(START.plus(scenario.period().multipliedBy(2)));
    for (int i = 0; i < periods; i++) {
      nextPeriod(random.nextInt(8) == 0 ? 2 + random.nextInt(2) : 1);
      night(true);
      switch (attempts.isEmpty() ? random.nextInt(24) : -1) {
        case 0, 1, 2 -> again();
        case 3 -> deleteEverywhere();
        case 4 -> rebuild();
        case 5 -> verify();
        case 6, 7 -> erase();
        default -> {}
      }
    }
    application.commitOpen();
    nextPeriod(1);
    night(false);
    verify();
    expect(
        Copy.read(table(), Copy.EMPTY).periods().equals(published),
        "a published period has changed");
    expectNoTrace();
    return nights;
  }

  private Location table() {
    return store.root().child("w").child(scenario.directory());
  }

  private void nextPeriod(int count) throws SQLException {
    Instant start = Scenario.endOf(scenario.periodAt(source.now).plus(count - 1));
    application.liveUntil(start);
    application.liveUntil(
        start.plusSeconds(1 + random.nextLong(scenario.period().toSeconds() / 4)));
  }

  /** A night that fails is run again at once, or left to the next. */
  private void night(boolean mayFail) throws SQLException, IOException {
    if (!sync(scenario.periodAt(source.now).plus(-1), List.of(), mayFail) && random.nextBoolean()) {
      application.liveUntil(source.now.plusSeconds(300));
      night(random.nextBoolean());
    }
  }

  /** Another run in the same period: of the open one, or of the last once more. */
  private void again() throws SQLException, IOException {
    application.liveUntil(source.now.plusSeconds(300));
    SyncPeriod current = scenario.periodAt(source.now);
    if (random.nextBoolean()) {
      sync(current, List.of("--dt", current.toString()), true);
    } else if (published.lastKey().equals(current.plus(-1))) {
      sync(
          current.plus(-1),
          List.of(
              scenario.mode() != SyncMode.APPEND && random.nextBoolean() ? "--full" : "--force"),
          true);
    }
  }

  private boolean sync(SyncPeriod last, List<String> more, boolean mayFail) throws IOException {
    nights++;
    Attempt attempt = new Attempt(application.state(), last);
    attempts.add(attempt);
    // After the first night, any option may be forgotten.
    List<String> options =
        scenario.options().stream().filter(option -> !loaded || random.nextInt(3) == 0).toList();
    Client client = new Client(mayFail && random.nextInt(3) == 0 ? fault(true) : null);
    Ladle.Run run = command(client, "sync", source.database().login(), options, more);
    if (client.struck() != null && client.struck().startsWith("PAUSE")) {
      // One that slept before it took the lock goes on as a new run would.
      attempts.add(new Attempt(application.state(), published.lastKey()));
      judgeNewPeriods();
      attempts.clear();
      return true;
    }
    Copy copy = judgeNewPeriods();
    expect(run.exitCode() == 0 || client.struck() != null, "it failed with no fault");
    if (run.exitCode() == 0) {
      loaded = true;
      expect(copy.periods().containsKey(last), "it did not publish " + last);
      if (scenario.mode() == SyncMode.APPEND) {
        model.judgeWhole(copy, last, attempt.source).ifPresent(wrong -> expect(false, wrong));
      }
      forgetExpired(copy);
      attempts.clear();
    }
    return run.exitCode() == 0;
  }

  private Client.Fault fault(boolean mayPause) {
    return new Client.Fault(
        List.of(Client.Kind.CRASH, Client.Kind.ERROR, Client.Kind.LOST_REPLY, Client.Kind.PAUSE)
            .get(random.nextInt(mayPause ? 4 : 3)),
        random.nextLong(),
        random.nextInt(60),
        paused -> {
          try {
            story.add("  is paused, and loses its leases");
            judgeNewPeriods();
            nextPeriod(1);
            night(false);
            story.add("  wakes");
          } catch (IOException | SQLException e) {
            throw new AssertionError(e);
          }
        });
  }

  private Ladle.Run command(Client client, String name, Object... options) {
    story.add(
        source.now
            + " ladle "
            + name
            + " "
            + Arrays.toString(options).replaceFirst("\\[--connect.*?]", ""));
    Ladle.Run run =
        Ladle.runOn(
            new Host(
                new StandingClock(source.now),
                new MemoryBudget(1, 256 << 20),
                Map.of(MemoryStore.SCHEME, store.root(client)),
                source::connect),
            name,
            "--table",
            "t",
            "--warehouse-dir",
            Scenario.WAREHOUSE,
            List.of(options));
    store.lapse(client);
    story.add(
        "  exit " + run.exitCode() + (client.struck() == null ? "" : " after " + client.struck()));
    run.err()
        .lines()
        .filter(line -> client.struck() == null && line.startsWith("Error"))
        .forEach(story::add);
    return run;
  }

  private Copy judgeNewPeriods() throws IOException {
    Copy copy = Copy.read(table(), new Copy(published));
    copy.periods()
        .forEach(
            (period, now) -> {
              Copy.Period was = published.get(period);
              if (!now.equals(was)) {
                Map.Entry<SyncPeriod, Copy.Period> before = published.floorEntry(period);
                boolean appends = scenario.mode() == SyncMode.APPEND;
                expect(
                    appends
                        || period.equals(
                            before == null
                                ? period
                                : published.ceilingKey(period) == null
                                    ? period
                                    : published.lastKey()),
                    period + " was written after a later period");
                List<Map<String, String>> base =
                    before == null || (appends && was == null)
                        ? List.of()
                        : before.getValue().rows();
                List<Optional<String>> verdicts =
                    attempts.stream()
                        .map(
                            attempt ->
                                model.judge(
                                    period,
                                    now.rows(),
                                    base,
                                    attempt.source,
                                    period.equals(attempt.last)))
                        .toList();
                expect(
                    verdicts.contains(Optional.<String>empty()),
                    period + " is wrong: " + verdicts + " in " + now.rows());
                published.put(period, now);
              }
            });
    return copy;
  }

  /** Only retention may take a period away. */
  private void forgetExpired(Copy copy) {
    for (SyncPeriod period : List.copyOf(published.keySet())) {
      if (!copy.periods().containsKey(period)) {
        expect(
            scenario.kept() > 0
                && copy.periods().tailMap(period).size()
                        - (copy.periods().lastEntry().getValue().open() ? 1 : 0)
                    >= scenario.kept(),
            period + " is gone");
        published.remove(period);
      }
    }
  }

  /** Runs a command that makes no period until it succeeds, and returns false if it is refused. */
  private boolean untilDone(String name, Object... options) {
    Client client = new Client(random.nextBoolean() ? fault(false) : null);
    int exitCode = command(client, name, options).exitCode();
    return exitCode == 0 || (client.struck() != null && untilDone(name, options));
  }

  private void expectOnly(UnaryOperator<List<Map<String, String>>> change) throws IOException {
    Copy copy = Copy.read(table(), new Copy(published));
    expect(
        copy.periods().keySet().equals(published.keySet()),
        "the periods are now " + copy.periods().keySet());
    copy.periods()
        .forEach(
            (period, now) -> {
              List<Map<String, String>> wanted = change.apply(published.get(period).rows());
              expect(
                  now.rows().equals(wanted),
                  period + " holds " + now.rows() + " and not " + wanted);
            });
    published.putAll(copy.periods());
  }

  private void deleteEverywhere() throws SQLException, IOException {
    int id = 1 + random.nextInt(6);
    application.retire(id);
    expect(
        untilDone("delete", "--all-partitions", "--where", "id = " + id), "the edit was refused");
    expectOnly(rows -> rows.stream().filter(cells -> Model.id(cells) != id).toList());
    edited = true;
  }

  /** It names one version of a row, or the row's key. The source must have let go of it. */
  private void erase() throws SQLException, IOException {
    List<Map<String, String>> stored =
        published.values().stream().flatMap(period -> period.rows().stream()).toList();
    if (stored.isEmpty()) {
      return;
    }
    Map<String, String> chosen = stored.get(random.nextInt(stored.size()));
    int id = Model.id(chosen);
    boolean byKey = random.nextBoolean();
    List<Object> request =
        List.of(
            source.database().login(),
            "--where",
            byKey ? "id = " + id : "v = " + Model.version(chosen));
    Row present = application.state().rows().get(id);
    if (present != null && present.version() == Model.version(chosen)) {
      expect(
          command(new Client(null), "erase", request.toArray()).exitCode() == 1,
          "it erased a row that the source holds");
      expectOnly(rows -> rows);
    }
    application.retire(id);
    expect(untilDone("erase", request.toArray()), "the erasure was refused");
    // An append table's ids can begin anew, so its rows have no versions.
    Predicate<Map<String, String>> erased =
        cells ->
            (byKey || scenario.mode() != SyncMode.APPEND)
                ? Model.id(cells) == id
                : Model.version(cells) == Model.version(chosen);
    expectOnly(rows -> rows.stream().filter(erased.negate()).toList());
    stored.stream().filter(erased).forEach(cells -> gone.add(Model.version(cells)));
    expectNoTrace();
  }

  /** Reads every Parquet file by itself, whether or not a period has it. */
  private void expectNoTrace() throws IOException {
    for (String name : gone.isEmpty() ? List.<String>of() : Disk.files(store.root())) {
      Location file = store.root().at(MemoryStore.SCHEME + ":/" + name);
      // A run that wakes without its lock can leave a file that it had only begun.
      if (name.endsWith(".parquet") && file.status().orElseThrow().bytes() > "PAR1".length()) {
        Copy.rows(Tables.data(file, "The file", ForeignText.UNDESCRIBED))
            .forEach(
                cells ->
                    expect(
                        !cells.containsKey("v") || !gone.contains(Model.version(cells)),
                        name + " holds the erased " + cells));
      }
    }
  }

  private void rebuild() throws IOException {
    if (scenario.mode() == SyncMode.MERGE && published.size() > 1 && !edited) {
      SyncPeriod from =
          List.copyOf(published.keySet()).get(1 + random.nextInt(published.size() - 1));
      expect(untilDone("rebuild", "--from", from), "the rebuild was refused");
      expectOnly(rows -> rows);
    }
  }

  private void verify() {
    Application.State now = application.state();
    boolean settled =
        source.openSince == null
            && scenario.lag().isZero()
            && now.rows().values().stream()
                .allMatch(row -> row.isBefore(Scenario.endOf(published.lastKey())));
    Ladle.Run run = command(new Client(null), "verify", source.database().login());
    expect(
        run.exitCode() == 0 || (run.exitCode() == 3 && !settled),
        "verify does not accept the copy:\n" + run.out());
  }

  private void expect(boolean condition, String otherwise) {
    if (!condition) {
      throw new AssertionError(
          "Seed " + seed + ": " + otherwise + "\n" + scenario + "\n" + String.join("\n", story));
    }
  }

  @Override
  public void close() throws SQLException {
    try (source) {
      application.close();
    }
  }
}
