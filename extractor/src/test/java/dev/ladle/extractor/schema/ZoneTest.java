package dev.ladle.extractor.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;

class ZoneTest {
  private static final Zone TORONTO = new Zone(ZoneId.of("America/Toronto"), null, true);

  @Test
  void aLowerBoundBeforeTheClocksGoBackCoversTheRepeatedHour() {
    Zone.Moment from = TORONTO.from(OffsetDateTime.parse("2024-11-03T01:30-04:00"));
    assertThat(from.wallClock()).isEqualTo("2024-11-03T01:00");
    assertThat(from.instant()).isEqualTo("2024-11-03T05:30:00Z");
  }

  @Test
  void serversInDifferentZonesNeedAChoice() {
    List<Zone> servers = List.of(TORONTO, new Zone(ZoneOffset.UTC, null, true));
    assertThatThrownBy(() -> Zone.among(servers, null))
        .hasMessageContaining("different time zones");
    assertThat(Zone.among(servers, ZoneOffset.UTC))
        .isEqualTo(new Zone(ZoneOffset.UTC, null, false));
  }
}
