package dev.ladle.bench;

import dev.ladle.testkit.servers.Hdfs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/**
 * A night on HDFS against the same night on the local disk, for the table and for a tiny one.
 *
 * @param eve a day after which nothing in the table has changed
 */
record HdfsNight(Table table, Table tiny, LocalDate eve, Race race, Report report)
    implements Experiment {
  @Override
  public List<Table> tables() {
    return List.of(table, tiny);
  }

  @Override
  public void run() throws IOException, SQLException {
    try (Hdfs hdfs = new Hdfs()) {
      // The tiny table goes first, so that it warms the servers and fills the start-up cache.
      List<Contender> tinyNights = nights(tiny, new Warehouse(new HdfsStore(hdfs, "/tiny")));
      tinyNights.get(0).run();
      List<Usage> few = race.run("A night of few rows", tinyNights);

      Warehouse remote = new Warehouse(new HdfsStore(hdfs, "/warehouse"));
      Rows before = table.rows();
      List<Contender> contenders = new ArrayList<>(nights(table, remote));
      contenders.add(copy(remote.snapshot(eve), remote.mergeOf(before)));
      List<Usage> all = race.run("A night on HDFS", contenders);

      report.atMost(
          "A night on HDFS / (the local night + hdfs dfs -cp of the snapshot)",
          all.get(0).wallSeconds() / (all.get(1).wallSeconds() + all.get(2).wallSeconds()),
          1);
      report.atMost("A night of few rows: on HDFS / locally", few.get(0).over(few.get(1)), 1.6);
    }
  }

  /**
   * Loads the table into both places, changes it, and returns the night on HDFS and the local one.
   */
  private List<Contender> nights(Table source, Warehouse remote) throws IOException, SQLException {
    Warehouse local = new Warehouse(LocalStore.temporary());
    Ladle.sync(source, remote, eve).run();
    Ladle.sync(source, local, eve).run();

    LocalDate day = eve.plusDays(1);
    source.live(Night.RECENT, day);
    Rows all = source.rows();
    return List.of(
        Ladle.night(source, remote, day, all).with("ladle sync, HDFS"),
        Ladle.night(source, local, day, all).with("ladle sync, local disk"));
  }

  /** Runs the class that Hadoop's {@code hdfs dfs} script starts. */
  private static Contender copy(Store from, Output to) throws IOException {
    // The shell refuses to start without this file.
    Path settings = Files.createTempDirectory("hadoop");
    Files.writeString(settings.resolve("core-site.xml"), "<configuration/>");

    return new Contender(
        "hdfs dfs -cp",
        List.of(
            PeerJars.JAVA,
            "-cp",
            settings + File.pathSeparator + System.getProperty("java.class.path"),
            "org.apache.hadoop.fs.FsShell",
            "-cp",
            from.address(),
            to.directory().address()),
        to);
  }
}
