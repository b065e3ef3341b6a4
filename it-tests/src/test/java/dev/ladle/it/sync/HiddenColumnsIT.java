package dev.ladle.it.sync;

import static dev.ladle.testkit.Nightly.EVE;
import static dev.ladle.testkit.Nightly.FIRST;
import static dev.ladle.testkit.Nightly.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Nightly;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No change of the source's columns brings a masked or excluded value into the copy unnoticed. */
class HiddenColumnsIT {
  private static final String TABLE =
      "CREATE TABLE t (id INT PRIMARY KEY, u DATETIME, KEY (u), note TEXT, n INT, email"
          + " VARCHAR(40)); INSERT INTO t VALUES (1, '2024-02-01', 'x', 1, 'ann@example.com')";
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--exclude-columns=em*|RENAME COLUMN email TO contact",
        "--mask=em*=null|RENAME COLUMN email TO contact",
        "--mask=email=null|RENAME COLUMN email TO note, RENAME COLUMN note TO email",
        "--exclude-columns=email|RENAME COLUMN email TO note, RENAME COLUMN note TO email",
        "--mask=email=null|DROP n; ALTER TABLE t RENAME COLUMN email TO n; ALTER TABLE t ADD email"
            + " TEXT",
        "--exclude-columns=email|DROP COLUMN note, RENAME COLUMN email TO note",
        "--mask=email=last4|RENAME COLUMN email TO old_email, ADD COLUMN email TEXT AFTER n",
        "--mask=email=last4|RENAME COLUMN email TO old_email, ADD COLUMN email TEXT"
      })
  void aRenameStopsTheNight(String option, String change) throws Exception {
    Nightly table = Nightly.of(root, TABLE).loaded(option).execute("ALTER TABLE t " + change);

    table.sync(FIRST).refused("masked or excluded column email", "in clear");
    assertThat(table.snapshot(FIRST)).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ADD COLUMN city TEXT",
        "ADD COLUMN city TEXT AFTER n",
        "ADD COLUMN mail_sent BOOL",
        "DROP COLUMN note",
        "DROP COLUMN email"
      })
  void otherChangesGoThrough(String change) throws Exception {
    Nightly table =
        Nightly.of(root, TABLE).loaded("--exclude-columns=em*").execute("ALTER TABLE t " + change);

    table.sync(FIRST, "--verify").succeeded();
    assertThat(Duck.rows(table.snapshot(FIRST))).singleElement().asString().doesNotContain("ann@");
  }

  @Test
  void aHiddenColumnThatOnlyMovedIsConfirmedOnce() throws Exception {
    Nightly table =
        Nightly.of(root, TABLE)
            .loaded("--mask=email=null")
            .execute("ALTER TABLE t MODIFY email VARCHAR(40) AFTER id");

    table.sync(FIRST).refused("--full");
    table.sync(FIRST, "--full").succeeded();
    table.sync(SECOND, "--verify").succeeded();
  }

  @Test
  void aColumnThatIsComputedFromAHiddenOneIsNamedOnce() throws Exception {
    Nightly table =
        Nightly.of(
            root, TABLE + "; ALTER TABLE t ADD domain TEXT AS (SUBSTRING_INDEX(email, '@', -1))");

    assertThat(
            table
                .sync(EVE, "--exclude-columns=email", "--add-column", "size=LENGTH(email)")
                .succeeded()
                .err())
        .contains("generated column domain", "--add-column size", "[clear-values]");
    assertThat(table.sync(FIRST).succeeded().err()).doesNotContain("[clear-values]");
  }
}
