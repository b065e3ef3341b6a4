"""Answers each line of JSON by writing one version of an Iceberg table to a Parquet file."""

import io
import json
import sys
import traceback
import urllib.parse
import urllib.request

import pyarrow.parquet
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.table import StaticTable


class WebHdfsFile:
    def __init__(self, location, web):
        self.location = location
        self.url = web + urllib.parse.urlparse(location).path + "?op=OPEN"

    def open(self, seekable=True):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return io.BytesIO(direct.open(self.url).read())


class Files(PyArrowFileIO):
    """Arrow's own HDFS client would need Hadoop's native library."""

    def new_input(self, location):
        if location.startswith("hdfs:"):
            return WebHdfsFile(location, self.properties["webhdfs"])
        return super().new_input(location)


def read(request):
    properties = {**request["properties"], "py-io-impl": "__main__.Files"}
    table = StaticTable.from_metadata(request["metadata"], properties)
    tag = request["tag"]
    snapshot = table.snapshot_by_name(tag).snapshot_id if tag else None
    scan = table.scan(row_filter=request["filter"], snapshot_id=snapshot)
    pyarrow.parquet.write_table(scan.to_arrow(), request["output"])
    return {"files": len(list(scan.plan_files()))}


for line in sys.stdin:
    try:
        answer = read(json.loads(line))
    except Exception:
        answer = {"error": traceback.format_exc()}
    print(json.dumps(answer), flush=True)
