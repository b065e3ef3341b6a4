package dev.ladle.it.warehouse;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static dev.ladle.testkit.Nightly.THIRD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionIT {
  @TempDir Path root;

  @Test
  void removesOldDaysButNotMonthEndsNorWhatOthersWrote() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    table.sync("2024-02-27").succeeded();
    Files.writeString(
        Files.createDirectories(table.snapshot("2024-02-20")).resolve("000000_0"), "theirs");
    Files.writeString(table.snapshot("2024-02-27").resolve("notes.txt"), "added");
    table.sync(THIRD, "--keep-snapshots", "2").refused("notes.txt");
    Files.move(table.snapshot("2024-02-27").resolve("notes.txt"), root.resolve("notes.txt"));
    table.sync(THIRD).succeeded();
    assertThat(table.list("dwd_t")).hasSize(7);

    Files.move(root.resolve("notes.txt"), table.snapshot("2024-02-27").resolve("notes.txt"));
    Ladle.Run run =
        table
            .sync(THIRD, "--keep-snapshots", "2", "--keep-increments", "1", "--keep-monthly")
            .succeeded();
    assertThat(run.err()).contains("Keeping an expired partition", "notes.txt");
    assertThat(run.out()).contains("removed    " + table.snapshot(FIRST));
    assertThat(table.list("dwd_t"))
        .containsExactly(
            "dt=2024-02-20", "dt=2024-02-27", "dt=" + EVE, "dt=" + SECOND, "dt=" + THIRD);
    assertThat(table.list("ods_t")).containsExactly("dt=" + THIRD);
    table.sync(THIRD, "--keep-snapshots", "0").exited(2);
  }

  @Test
  void anOpenDayLeavesTheLastWholeOne() throws Exception {
    Nightly table = Nightly.ofThreeRows(root);
    LocalDate today = LocalDate.parse(table.db().rows("SELECT CURDATE()").get(0));
    table.sync(today.minusDays(2).toString()).succeeded();
    table.sync(today.toString(), "--keep-snapshots", "1").succeeded();
    assertThat(table.list("dwd_t")).containsExactly("dt=" + today.minusDays(1), "dt=" + today);
  }
}
