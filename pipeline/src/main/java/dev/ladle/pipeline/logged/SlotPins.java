package dev.ladle.pipeline.logged;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.gson.Gson;
import dev.ladle.common.storage.Location;
import dev.ladle.extractor.log.ReplicationSlot;
import dev.ladle.tables.Table;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Notes, for all the tables of a warehouse, how much of a slot's log each still needs. A pin is an
 * empty file, whose name has the table's directory, its offset, and the second in which that last
 * moved.
 */
public record SlotPins(Location warehouse) {
  /** A slot that has not moved for this long is reported before it can fill the server's disk. */
  public static final Duration LONGEST_REST = Duration.ofDays(3);

  private static final String HELD = "_held.json";
  private static final Pattern PIN = Pattern.compile("(?s)(.*)@(\\d+)@(\\d+)");
  private static final Gson JSON = new Gson();

  private record Pin(Location file, String table, long offset, Instant since) {}

  /**
   * How a slot stood at the last commit of one of its tables.
   *
   * @param heldBy the directory of the table that needs the oldest log, and has since {@code
   *     heldSince}
   */
  public record Status(String name, ReplicationSlot.Held held, String heldBy, Instant heldSince) {
    public boolean isFilling(Instant now) {
      return heldSince.plus(LONGEST_REST).isBefore(now)
          || (held.limit() != null && held.bytes() > held.limit() / 2);
    }
  }

  public static SlotPins of(Table table) {
    return new SlotPins(table.location().parent());
  }

  private Location directory() {
    return warehouse.child(".ladle-slots");
  }

  private List<String> slots() throws IOException {
    return directory().exists()
        ? directory().list().stream()
            .filter(Location.Entry::directory)
            .map(Location.Entry::name)
            .sorted()
            .toList()
        : List.of();
  }

  /** Returns what the names of its slots start with. A warehouse that is moved keeps them. */
  public String reader() throws IOException {
    return slots().stream()
        .filter(slot -> slot.matches("ladle_[0-9a-f]+_[0-9a-f]+"))
        .findFirst()
        .map(slot -> slot.substring(0, slot.lastIndexOf('_')))
        .orElse(
            "ladle_"
                + UUID.nameUUIDFromBytes(warehouse.toString().getBytes(UTF_8))
                    .toString()
                    .replace("-", "")
                    .substring(0, 12));
  }

  private List<Pin> pins(String slot) throws IOException {
    Location directory = directory().child(slot);
    return directory.listIfPresent().stream()
        .map(entry -> PIN.matcher(entry.name()))
        .filter(Matcher::matches)
        .map(
            name ->
                new Pin(
                    directory.child(name.group()),
                    name.group(1),
                    Long.parseLong(name.group(2)),
                    Instant.ofEpochSecond(Long.parseLong(name.group(3)))))
        .toList();
  }

  /** Keeps the slot where it is for a table that is about to be loaded, unless that has a pin. */
  public void hold(ReplicationSlot slot, Table table, Instant now) throws IOException {
    if (pins(slot.name()).stream().noneMatch(pin -> pin.table.equals(table.location().name()))) {
      pin(slot, table, 0, now);
    }
  }

  private Location pin(ReplicationSlot slot, Table table, long offset, Instant now)
      throws IOException {
    Location file =
        directory()
            .child(slot.name())
            .child(table.location().name() + "@" + offset + "@" + now.getEpochSecond());
    file.parent().makeDirectories();
    file.writeText("");
    return file;
  }

  /**
   * Notes that a table has committed all before an offset, and advances the slot as far as every
   * table has.
   */
  public Status move(ReplicationSlot slot, Table table, long offset, Instant now)
      throws IOException {
    Location own = pin(slot, table, offset, now);
    for (Pin pin : pins(slot.name())) {
      if (pin.table.equals(table.location().name()) && !pin.file.equals(own)) {
        pin.file.delete();
      }
    }
    return advance(slot).orElseThrow();
  }

  /** Returns empty if no table needs it. */
  public Optional<Status> advance(ReplicationSlot slot) throws IOException {
    Pin oldest = pins(slot.name()).stream().min(Comparator.comparingLong(Pin::offset)).orElse(null);
    if (oldest == null) {
      return Optional.empty();
    }
    ReplicationSlot.Held held = slot.advance(oldest.offset);
    directory().child(slot.name()).child(HELD).writeText(JSON.toJson(held));
    return Optional.of(new Status(slot.name(), held, oldest.table, oldest.since));
  }

  /** Returns false if the table had no pin. */
  public boolean release(String slot, String table) throws IOException {
    List<Pin> own = pins(slot).stream().filter(pin -> pin.table.equals(table)).toList();
    for (Pin pin : own) {
      pin.file.delete();
    }
    return !own.isEmpty();
  }

  public void forget(String slot) throws IOException {
    directory().child(slot).delete();
  }

  /** Returns the slots that a table pins. */
  public List<Status> statusOf(Table table) throws IOException {
    List<Status> found = new ArrayList<>();
    for (String slot : slots()) {
      List<Pin> pins = pins(slot);
      if (pins.stream().anyMatch(pin -> pin.table.equals(table.location().name()))) {
        Pin oldest =
            Collections.min(pins, Comparator.comparingLong(Pin::offset).thenComparing(Pin::since));
        Location file = directory().child(slot).child(HELD);
        // Another table's run may be writing it.
        ReplicationSlot.Held held =
            JSON.fromJson(file.readTextIfPresent().orElse(""), ReplicationSlot.Held.class);
        found.add(
            new Status(
                slot,
                requireNonNullElse(held, new ReplicationSlot.Held(0, null)),
                oldest.table,
                oldest.since));
      }
    }
    return found;
  }
}
