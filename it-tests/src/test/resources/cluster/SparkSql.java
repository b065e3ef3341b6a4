import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs statements in Spark SQL. Compiles against Spark 3.5 and 4. */
public final class SparkSql {
  public static void main(String[] arguments) throws Exception {
    System.setOut(System.err);
    SparkSession spark = SparkSession.builder().getOrCreate();
    SqlLoop.serve(
        sql -> {
          List<Object[]> rows = new ArrayList<>();
          for (Row row : spark.sql(sql).collectAsList()) {
            Object[] values = new Object[row.size()];
            for (int i = 0; i < values.length; i++) {
              values[i] = row.get(i);
            }
            rows.add(values);
          }
          return rows;
        });
  }
}
