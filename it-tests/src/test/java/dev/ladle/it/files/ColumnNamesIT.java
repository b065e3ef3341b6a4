package dev.ladle.it.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.servers.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Merges whose sides call a column differently. */
class ColumnNamesIT {
  @TempDir Path root;

  @BeforeEach
  void writeSides() throws Exception {
    try (Tables duck = new Tables()) {
      duck.write("FROM (VALUES (1, 5), (2, 5)) v(id, maxScore)", root.resolve("old"));
      duck.write("FROM (VALUES (1, 9), (2, 1), (3, 2)) v(id, score)", root.resolve("new"));
    }
    Files.writeString(root.resolve("new.csv"), "id,Score\n1,9\n2,1\n3,2\n");
  }

  private Ladle.Run merge(String fresh, Object... options) {
    return Ladle.run(
        "merge",
        "--new-data",
        root.resolve(fresh),
        fresh.endsWith(".csv") ? List.of("--csv") : List.of(),
        "--onto",
        root.resolve("old"),
        "--target-dir",
        root.resolve("out"),
        "--merge-key",
        "id",
        List.of(options));
  }

  @ParameterizedTest
  @ValueSource(strings = {"new", "new.csv"})
  void aRuleNeedsTheNewSidesColumnMappedToIt(String fresh) throws Exception {
    merge(fresh, "--rule", "maxScore=greatest").refused("maxScore", "--map-column");

    merge(fresh, "--rule", "maxScore=greatest", "--map-column", "score=maxScore").succeeded();

    assertThat(Duck.rows(root.resolve("out"))).containsExactly("1|9", "2|5", "3|2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          --map-column maxScore=score                  | 1 | Write NEW=OLD
          --map-column score=best                      | 1 | best
          --map-column score=id                        | 2 | id
          --change-column op --delete-when op='updated' | 2 | --delete-when
          """)
  void anOptionThatCouldMatchNothingIsRefused(String options, int exitCode, String words) {
    assertThat(merge("new", List.of(options.split(" "))).exited(exitCode).err()).contains(words);

    assertThat(root.resolve("out")).doesNotExist();
  }

  @Test
  void aMissingOldSideSaysWhatTheFirstDayDoes() throws Exception {
    Programs.delete(root.resolve("old"));

    merge("new").refused("--onto", "first day");
  }
}
