package dev.ladle.pipeline.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.model.MergeRules;
import dev.ladle.common.model.SyncPeriod;
import dev.ladle.common.model.TableVersion;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.jdbc.types.JdbcType;
import dev.ladle.extractor.schema.CheckColumns;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueStyle;
import dev.ladle.extractor.schema.Zone;
import dev.ladle.extractor.source.ReadOptions;
import dev.ladle.formats.dataset.Counts;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.dataset.MergeBase;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.feed.Timing;
import dev.ladle.pipeline.source.AuditShare;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.source.Shard;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.PeriodLayout;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import dev.ladle.tables.manifest.SourceChanges;
import dev.ladle.tables.manifest.SyncMode;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The planner gets no database and no file that exists, so a read would fail these tests. */
class PlannerTest {
  private static final SyncPeriod EVE = SyncPeriod.parse("2024-02-29");
  private static final List<SyncPeriod> DAYS = EVE.plus(1).through(EVE.plus(2));
  private static final Location NOWHERE = new LocalLocation(Path.of("/nowhere"));
  private static final Zone UTC = new Zone(ZoneOffset.UTC, null, true);
  private static final String COLUMNS = "id INTEGER, n INTEGER, u TIMESTAMP";

  private static SourceColumn column(String declared) {
    String[] words = declared.split(" ", 2);
    return SourceColumn.computed(
        words[0],
        words[0],
        JdbcType.of(
            java.sql.JDBCType.valueOf(words[1]).getVendorTypeNumber(), words[1], 9, 0, true));
  }

  private static SourceTable table(String declared, String filter) {
    List<SourceColumn> columns =
        Stream.of(declared.split(", ", -1)).map(PlannerTest::column).toList();
    Relation relation =
        new Relation("shop", "t", "t", columns, List.of(), List.of(), Relation.Kind.TABLE, 1, "");
    Map<String, String> types = new LinkedHashMap<>();
    columns.forEach(column -> types.put(column.name(), column.type().declared()));
    Shard shard =
        new Shard(
            null,
            null,
            Selection.all(relation),
            new RowMapping(
                columns, SourceTable.style(Formats.DEFAULT, ValueStyle.Timestamps.INT64, UTC)),
            columns.subList(0, 1),
            new CheckColumns(List.of(column("u TIMESTAMP")), null, UTC),
            null);
    return new SourceTable(
        List.of(shard),
        new Provenance.Source(
            "shop",
            "t",
            filter,
            List.of(),
            types,
            List.of("id"),
            List.of("u"),
            null,
            "UTC",
            "int64",
            null,
            Map.of("", new TableVersion("db", null, null, null, Map.of(), null, null)),
            null,
            null,
            null,
            null));
  }

  /** {@code was} is null for a new table. */
  private static Plan plan(SourceTable was, SourceTable now, boolean full) {
    MergeBase old =
        was == null
            ? null
            : new MergeBase(
                Dataset.empty(NOWHERE, Formats.DEFAULT, was.schema()), MergeRules.PLAIN);
    LatestSnapshot previous =
        was == null
            ? null
            : new LatestSnapshot(
                null,
                new PeriodPartition(EVE, PeriodLayout.DEFAULT, NOWHERE),
                Manifest.of(
                    old.data(),
                    Counts.NONE,
                    Provenance.of("sync", Instant.EPOCH, Clock.systemUTC(), List.of())
                        .withRead(was.source(), null)
                        .withDay(
                            new Provenance.Day(
                                EVE.day(),
                                false,
                                "dt",
                                "yyyy-MM-dd",
                                null,
                                null,
                                null,
                                null,
                                null,
                                null))));
    ColumnRequest columns = ColumnRequest.of(List.of());
    SyncRequest request =
        new SyncRequest(
            new SourceRequest(
                "t",
                null,
                null,
                now.source().filter(),
                columns,
                List.of(),
                List.of("u"),
                null,
                SyncMode.MERGE),
            new Timing(null, null, null, null, Duration.ZERO, false, full),
            feed -> null,
            new SyncRequest.StorageSettings(
                format -> format, null, ForeignText.UNDESCRIBED, false, true),
            new DailyRules(MergeRules.PLAIN, false, null, true),
            new SyncRequest.OldRows(false, false, null, false, false),
            new ReadOptions(1, List.of(), false, 0),
            new Gates(List.of(), null, false),
            AuditShare.DEFAULT,
            name -> false,
            new TableSettings(Map.of(), null, false, Map.of()));
    return Planner.plan(
        new Observation(
            request,
            NOWHERE,
            previous,
            old,
            PeriodLayout.DEFAULT,
            DAYS,
            now,
            columns,
            Formats.DEFAULT,
            false,
            HiveLayouts.NONE,
            null,
            SourceChanges.NONE,
            null));
  }

  @Test
  void aNewTableIsLoadedIntoTheLastPeriod() {
    assertThat(plan(null, table(COLUMNS, null), false).step())
        .isEqualTo(new Plan.Step.Load(DAYS.subList(1, 2)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id INTEGER, n INTEGER, u TIMESTAMP            |         | id n u",
        "id INTEGER, u TIMESTAMP                       | REWRITE | id u",
        "id INTEGER, n BIGINT, u TIMESTAMP             | REWRITE | id n u",
        "id INTEGER, m INTEGER, n INTEGER, u TIMESTAMP | FILL    | id n u m",
        "id INTEGER, u TIMESTAMP, n INTEGER            | RELOAD  | id n u"
      })
  void eachChangeOfColumnsHasItsCost(String columns, TableChange.Cost cost, String stored) {
    Plan plan = plan(table(COLUMNS, null), table(columns, null), false);

    assertThat(plan.changes().all())
        .map(TableChange::cost)
        .isEqualTo(Stream.ofNullable(cost).toList());
    assertThat(plan.step()).isEqualTo(new Plan.Step.Merge(DAYS, cost == TableChange.Cost.RELOAD));
    assertThat(plan.shape().snapshot().schema().names()).containsExactly(stored.split(" "));
    assertThat(plan.shape().ids().of("u")).contains(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id INTEGER, n VARCHAR, u TIMESTAMP |",
        "id INTEGER, n INTEGER, u TIMESTAMP | n > 0"
      })
  void aFreshStartMustBeAskedForAndMustDiscardNothing(String columns, String filter) {
    assertThatThrownBy(() -> plan(table(COLUMNS, null), table(columns, filter), false))
        .hasMessageContaining("--full");

    Plan plan = plan(table(COLUMNS, null), table(columns, filter), true);
    assertThat(plan.step()).isInstanceOf(Plan.Step.Load.class);
    assertThat(plan.checks()).singleElement().isInstanceOf(Plan.Check.NothingIsDiscarded.class);
  }
}
