package dev.ladle.it.imports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobIT extends Shop {
  private Map<String, String> environment() {
    return Map.of("LADLE_JOBS_DIR", directory.resolve("jobs").toString());
  }

  private Ladle.Run job(Object... arguments) {
    return Ladle.runWith(environment(), "job", List.of(arguments));
  }

  private void create(String name, String options) {
    job(
            "--create",
            name,
            "--",
            "import",
            database.login(),
            "--table",
            "orders",
            "--target-dir",
            out,
            Output.words(options))
        .succeeded();
  }

  private Path file() {
    return directory.resolve("jobs/nightly.json");
  }

  /** The job's file as a run leaves it just before it reads. */
  private String awaitPending() throws Exception {
    for (int tries = 0; tries < 6000; tries++) {
      String text = Files.readString(file());
      if (text.contains("pending")) {
        return text;
      }
      Thread.sleep(10);
    }
    throw new AssertionError("the job never began");
  }

  @Test
  void askingForHelpRunsNothing() {
    create("j", "-m 1");

    assertThat(job("--exec", "j", "--", "--help").succeeded().out()).contains("ladle import");
    assertThat(out).doesNotExist();
  }

  @Test
  void remembersItsPlace() throws Exception {
    create("nightly", "--incremental append --check-column id --last-value 1");
    assertThat(job("--show", "nightly").succeeded().out())
        .contains("--table orders", "incremental.last.value = 1");

    job("--exec", "nightly").succeeded();
    assertThat(job("--exec", "nightly").succeeded().out()).contains("No new rows");
    database.execute("INSERT INTO orders (id) VALUES (5)");
    job("--exec", "nightly").succeeded();

    assertThat(ids()).containsExactly("2", "3", "4", "5");
    assertThat(
            job("--show", "nightly", "--json")
                .succeeded()
                .json()
                .get("nextLastValue")
                .getAsString())
        .isEqualTo("5");
    assertThat(job("--list").succeeded().out()).isEqualTo("nightly\n");
    job("--delete", "nightly").succeeded();
    assertThat(job("--list").succeeded().out()).isEmpty();
    job("--exec", "nightly").refused("no job 'nightly'");
  }

  @Test
  void overridesHoldForOneRun() throws Exception {
    create("nightly", "--incremental append --check-column id -m 1");
    job("--exec", "nightly").succeeded();
    Path other = directory.resolve("other");

    job(
            "-Dmapreduce.job.queuename=etl",
            "--exec",
            "nightly",
            "--",
            "--last-value",
            "3",
            "--target-dir",
            other,
            "--num-mappers",
            "2")
        .succeeded();
    database.execute("INSERT INTO orders (id) VALUES (5)");
    job("--exec", "nightly").succeeded();

    assertThat(Output.lines(other)).containsExactly(ORDERS.get(3));
    assertThat(ids()).containsExactly("1", "2", "3", "4", "5");
  }

  @Test
  void aFailedRunKeepsTheLastValue() throws Exception {
    create("nightly", "--incremental append --check-column id");
    database.execute("UPDATE orders SET city = 'a,b' WHERE id = 4");
    job("--exec", "nightly").refused("break the text row");

    database.execute("UPDATE orders SET city = 'ab' WHERE id = 4");
    job("--exec", "nightly").succeeded();

    assertThat(ids()).containsExactly("1", "2", "3", "4");
  }

  @Test
  void aRunKilledBeforeItPublishesLosesNothing() throws Exception {
    create("nightly", "--incremental append --check-column id");
    database.execute("INSERT INTO orders (id) SELECT a.id * 10 + b.id FROM orders a, orders b");
    Ladle.Started slow =
        Ladle.start(
            environment(),
            "job",
            "--exec",
            "nightly",
            "--",
            "-m",
            "1",
            "--max-rows-per-second",
            "1");
    awaitPending();
    job("--exec", "nightly").refused("nightly.json.lock");
    slow.process().destroyForcibly();
    slow.finish();
    assertThat(out).doesNotExist();

    job("--exec", "nightly").succeeded();

    assertThat(ids()).hasSize(20).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"a new directory", "Ladle's", "Sqoop's", "another job's since"})
  void aCrashAfterPublishingRepeatsNothing(String target) throws Exception {
    create("nightly", "--incremental append --check-column id --last-value 1");
    if (target.equals("Ladle's")) {
      load("--table orders --where id=1").succeeded();
    } else if (target.equals("Sqoop's")) {
      Files.writeString(Files.createDirectories(out).resolve("part-m-00000"), ORDERS.get(0) + "\n");
    }
    CompletableFuture<Ladle.Run> run =
        CompletableFuture.supplyAsync(
            () -> job("--exec", "nightly", "--", "-m", "1", "--max-rows-per-second", "4"));
    String beforeSaving = awaitPending();
    run.join().succeeded();
    Files.writeString(file(), beforeSaving);
    if (target.startsWith("a")) {
      create("other", "--incremental append --check-column id --where id=1");
      job("--exec", "other", "--", "--where", target.startsWith("another") ? "id=1" : "FALSE")
          .succeeded();
    }
    database.execute("INSERT INTO orders (id) VALUES (5)");

    assertThat(job("--exec", "nightly").succeeded().err()).contains("Going on from 4");

    assertThat(ids())
        .isEqualTo(
            target.startsWith("a ")
                ? List.of("2", "3", "4", "5")
                : List.of("1", "2", "3", "4", "5"));
  }

  @Test
  void savesOtherToolsToo() {
    job(
            "--create",
            "tables",
            "--meta-connect",
            "jdbc:hsqldb:mem:unused",
            "--",
            "list-tables",
            database.login())
        .succeeded();

    assertThat(job("--exec", "tables").succeeded().out()).isEqualTo("orders\n");
  }

  @Test
  void refusesWhatCannotBeAJob() throws Exception {
    create("nightly", "");
    job("--create", "nightly", "--", "import", database.login(), "--table", "t")
        .refused("already exists");
    job("--create", "../up", "--", "import", database.login(), "--table", "t")
        .misused("cannot name a job");
    job("--create", "bad", "--", "import", database.login()).misused("--table");
    job("--create", "bad", "--", "sync").misused("Sqoop's tools");
    job("--list", "--show", "nightly").misused("exactly one");
    assertThat(job("--list").out()).isEqualTo("nightly\n");

    Files.writeString(file(), "{\"formatVersion\": 1");
    job("--exec", "nightly").refused("damaged");
  }
}
