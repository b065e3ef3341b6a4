package dev.ladle.bench;

import dev.ladle.testkit.servers.Programs;
import dev.ladle.testkit.servers.SparkSubmit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;

/** A load and a night into Iceberg on two executors, beside Spark's own ways to do each. */
record SparkEngine(Table table, Race race, Report report) implements Experiment {
  private static final LocalDate DAY = Night.EVE.plusDays(1);

  @Override
  public List<Table> tables() {
    return List.of(table);
  }

  @Override
  public void run() throws IOException, SQLException {
    Path home = Files.createTempDirectory("spark-home");
    Files.createSymbolicLink(home.resolve("jars"), Path.of(PeerJars.resolve("spark")).getParent());
    SparkSubmit.install(home, "2.12");
    Warehouse warehouse = new Warehouse(LocalStore.temporary());
    Output loaded = new Output(LocalStore.temporary(), Format.PARQUET, table.rows());
    race.run(
        "On two executors, a load",
        List.of(
            onSpark(Ladle.syncIceberg(table, warehouse, Night.EVE), home)
                .clearing(warehouse.root()),
            Spark.load(table, loaded)));
    loaded.directory().delete();

    table.live(Night.RECENT, DAY);
    IcebergNight.raceSpark(
        "On two executors, a night",
        table,
        warehouse,
        onSpark(Ladle.syncIceberg(table, warehouse, DAY), home),
        race);
    Programs.delete(home);
  }

  private static Contender onSpark(Contender local, Path home) {
    return new Contender(
        "Ladle with --engine spark",
        Stream.of(
                List.of("env", "SPARK_HOME=" + home),
                local.command(),
                List.of("--engine", "spark", "--master", "local-cluster[2,1,1024]"))
            .flatMap(List::stream)
            .toList());
  }
}
