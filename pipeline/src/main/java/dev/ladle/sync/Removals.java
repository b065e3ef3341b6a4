package dev.ladle.sync;

import dev.ladle.merge.Base;
import dev.ladle.merge.Layer;
import dev.ladle.merge.MergeRules;
import dev.ladle.mysql.Zone;
import dev.ladle.partition.Counts;
import dev.ladle.partition.Dataset;
import dev.ladle.partition.Staging;
import dev.ladle.run.Reporter;
import dev.ladle.run.Words;
import dev.ladle.verify.Comparing;
import dev.ladle.verify.ReturnedKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The keys that one night takes out of the snapshot. */
final class Removals {
  private final SyncPlan plan;
  private final Night night;
  private final Base base;
  private final Staging staging;
  private final Reporter reporter;
  private final List<Layer> layers = new ArrayList<>();
  private long respelled;

  Removals(SyncPlan plan, Night night, Base base, Staging staging, Reporter reporter) {
    this.plan = plan;
    this.night = night;
    this.base = base;
    this.staging = staging;
    this.reporter = reporter;
  }

  /**
   * Finds the keys that are gone, and returns those that are back with an old stamp. MySQL does not
   * say when either happened, so in a catch-up all fall on the last night.
   */
  ReturnedKeys compareKeys() throws IOException {
    MergeRules.WhenMissing deletes = plan.request().policy().deletes();
    Zone.Moment from = night.from();
    if (deletes == MergeRules.WhenMissing.KEEP
        || night.wholeTable()
        || from == null
        || !plan.isLast(night)) {
      return ReturnedKeys.NONE;
    }
    Comparing.KeyChanges keys =
        comparing()
            .keyChanges(
                base, plan.table().zone().show(from.instant()), staging.scratch("vanished"));
    layers.add(
        new Layer(
            keys.vanished(),
            deletes == MergeRules.WhenMissing.MARK
                ? Layer.Role.MARK_KEYS
                : Layer.Role.DELETE_KEYS));
    if (keys.returned().count() > 0) {
      reporter.notice(
          "Reading "
              + Words.count(keys.returned().count(), "row")
              + " that MySQL has with an old stamp and the snapshot lacks or marks as gone.");
    }
    return keys.returned();
  }

  /** Keys that MySQL now spells otherwise, and which would else be two rows. */
  void findRespelled(Dataset fresh) throws IOException {
    if (plan.table().hasCollatedKey()) {
      Dataset keys = comparing().respelledKeys(base, fresh, staging.scratch("respelled"));
      respelled = keys.rows();
      layers.add(new Layer(keys, Layer.Role.DELETE_KEYS));
    }
  }

  private Comparing comparing() {
    return new Comparing(plan.snapshot().reading(plan.table()), plan.request().reading(), reporter);
  }

  List<Layer> layers() {
    return layers;
  }

  void checkLimit(Counts counts) {
    Policy policy = plan.request().policy();
    long lost = counts.deleted() - respelled;
    if (policy.deletes() != MergeRules.WhenMissing.KEEP && lost > 0) {
      policy.limit().check(lost, liveRowsBefore(counts));
    }
  }

  /** Marked rows and past versions would hide a large loss, and foreign text is uncounted. */
  private long liveRowsBefore(Counts counts) {
    long stored = base.data().rows();
    if (stored > 0 && base.merging().marks().isEmpty() && base.merging().history() == null) {
      return stored;
    }
    long now =
        plan.table().shards().stream()
            .mapToLong(shard -> shard.selection().count(shard.database()))
            .sum();
    long before = Math.max(0, now - counts.inserted()) + counts.deleted();
    return stored > 0 ? Math.min(stored, before) : before;
  }
}
