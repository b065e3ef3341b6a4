package dev.ladle.extractor.split;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Keeps evenly spaced points of an ordered result. It thins them as they grow, since an estimate of
 * rows can be far too low.
 */
public final class EvenSample {
  private static final int POINTS_PER_PART = 100;
  private static final int MAX_POINTS = 50_000;

  /** Reads the current row. It returns empty for one that cannot be a cut. */
  public interface PointReader {
    Optional<List<String>> read(ResultSet row) throws SQLException;
  }

  private final List<List<String>> points = new ArrayList<>();

  /** Returns how many points are enough to cut a selection into this many parts. */
  public static int sizeFor(int parts) {
    return Math.max(parts * 4, Math.min(parts * POINTS_PER_PART, MAX_POINTS));
  }

  public void addAll(ResultSet result, PointReader reader, int limit) throws SQLException {
    long stride = 1;
    for (long seen = 0; result.next(); seen++) {
      if (seen % stride == 0) {
        reader.read(result).ifPresent(points::add);
      }
      if (points.size() == limit) {
        List<List<String>> half =
            IntStream.range(0, limit / 2).mapToObj(i -> points.get(2 * i)).toList();
        points.clear();
        points.addAll(half);
        stride *= 2;
      }
    }
  }

  public Optional<List<String>> first() {
    return points.stream().findFirst();
  }

  public List<List<String>> cuts(int parts) {
    return IntStream.range(1, parts)
        .map(part -> (int) ((long) points.size() * part / parts))
        .filter(index -> index > 0)
        .mapToObj(points::get)
        .distinct()
        .toList();
  }
}
