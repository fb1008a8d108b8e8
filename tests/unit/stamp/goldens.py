"""What releases have stored, byte for byte. The fuzzers start from these too."""

RECORD_1 = (
    '{"v":1,"key":"0a1b2c3d","sources":{"ConfigMap/shared/ca":"absent",'
    '"Secret/db":["00112233445566778899","password","user"],"Secret/tls":"awaited"},'
    '"rollout":{"number":3,"time":1700000000,"cause":"Secret/db",'
    '"earlier":[1699999990],"flaps":2},"run":"abcdef",'
    '"fallback":"0a","pinned":"undo","listed":"0c","rejected":["0b"]}'
)
NOTES = (
    '{"namespace":"shop","key":"0a1b2c3d","stamp":"0a","sources":{"Secret/db":{"digest":["00","a"],'
    '"lapsed":1700000000.5,"awaited":1700000001.0,"version":"7",'
    '"seen":1700000002.0,"stamped":"8","changed":{"a":1700000001.0},"immutable":true,"recreated":true,'
    '"pending":["9",1700000003.0]'
    '},"Secret/shared/ca":{"digest":"absent"}},"from_stable":true,"owes_stamp":true,'
    '"pin_is_whole":true,"observed":true,"spared":2,'
    '"trial":{"began":1700000004.5,"rollout":3,"sources":{"Secret/db":"0a1b"},"bake":300.0,'
    '"was_unfit":true,"by_stage":true,"is_good":true,"crash":"Error"},"future":{"a":null}}'
)
RECORD_2 = (
    '{"v":2,"key":"0a1b2c3d","namespace":"shop","stamp":"0a",'
    '"sources":{"ConfigMap/shared/ca":"absent",'
    '"Secret/db":["00112233445566778899","password","user"],"Secret/tls":"awaited"},'
    '"keyLists":{"Secret/db":["password","user"]},"immutable":["Secret/db"],'
    '"rollout":{"number":3,"time":1700000000,"cause":"Secret/db","superseded":true,"staged":true},'
    '"replaced":1700000002.5,"changed":["Secret/db"],'
    '"versions":{"ConfigMap/shared/ca":"absent","Secret/db":"8","Secret/tls":"awaited"},'
    '"unread":{"Secret/db":"7"},"owesStamp":true,"pinned":"undo","pinIsWhole":true,"listed":"0c"}'
)
# What `SEALED` holds, under the tests' key.
UNSEALED = (
    '{"v":2,"key":"1368d39a","namespace":"shop","stamp":"0a",'
    '"sources":{"Secret/db":"00","Secret/tenant-a":"11","Secret/tls":["22","ca.crt"]},'
    '"keyLists":{"Secret/tls":["*.crt"]},'
    '"rollout":{"number":1,"time":1700000000,"cause":"Secret/*"},'
    '"replaced":1700000000.5,"changed":["Secret/tenant-a"],'
    '"versions":{"Secret/db":"7","Secret/tenant-a":"8"},"unread":{"Secret/tenant-a":"9"},'
    '"hidden":["Secret/tenant-a"]}'
)
SEALED = (
    '{"v":2,"key":"1368d39a","namespace":"shop","stamp":"0a",'
    '"sources":{"Secret/db":"00","Secret/tls":"22"},"keyLists":{"Secret/tls":["*.crt"]},'
    '"rollout":{"number":1,"time":1700000000,"cause":"Secret/*"},'
    '"replaced":1700000000.5,"versions":{"Secret/db":"7"},"sealed":"'
    "QJLZ2UwGnBKizrYyE4ySEglWgOb8xt6skWFtjMAczHqvNlcCH03PVjDY/lCkfMlaGZzOrCcmePNz4oEBXwW5fin6"
    "IswZFKGmxmuzNs/qovs2qvlObZkVEV7cBBXo4AdU1BTeQQa+cYsEfUyoeiXKCdBlk5mYyB94PPIVwNeTa1XfFc1G"
    "TlP+KqHNb5DEIAh9tLF7k+9Pmaym2vJ1auz7Vn+GfKblC99dlqJsmvH9MNuWVqBi7BvH42FxU4JlYG6UV27uApfD"
    "8vVHRMfXwCgdKTsHb56fJmC4WcHPEEmUr/U4Yw=="
    '"}'
)
STATUS = (
    '{"workload":{"kind":"Deployment","name":"web","uid":"u","generation":4},"status":"held",'
    '"detail":"Secret/db changed; held","revision":"0d","settings":"0e","phase":"done",'
    '"key":"1368d39a","home":"restamp-system",'
    '"sources":[{"source":["Secret","shop","db"],"state":"8","since":1700000000.5,"keys":"0f"}],'
    '"changed":["Secret/db"],"since":"2023-11-14T22:13:20Z","until":"2023-11-14T22:14:20Z",'
    '"reasons":[{"reason":"Held","message":"held","until":1700000060.0,'
    '"sources":[["Secret","shop","db"]],"is_stopped":true}],'
    '"explanation":{"sources":[{"kind":"Secret","namespace":"shop","name":"db","watched":true,'
    '"why":"selected","keys":["a"],"state":"changed"}],"notices":["a notice"]},'
    '"state":{"seen":{"record":"{}","stamp":"0a","copies":"{}","replaced":1700000002.5,'
    '"phase":"done","was_complete":true,"is_stable":true,"pending":["Secret/tls"],'
    '"peer_marks":["1a","1b"]},'
    '"rollouts":[{"number":3,"time":1700000000,"cause":"Secret/db",'
    '"keys":{"Secret/db":{"keys":[["a","helm"]],"more":2}},"forced_by":"jane"}],"rollbacks":[1699999000],'
    '"flaps":{"time":1700000000,"earlier":[1699999990],"count":2},"from_stable":true,'
    '"lapses":{"Secret/tls":{"entry":["00","a"],"key_list":["a*"],"since":1700000001.5},'
    '"Secret/unmarked":{}},"due":["Secret/tls"],"recreated":["Secret/db"],'
    '"verification":{"began":1700000002.5,"sources":{"Secret/db":"0a1b"},"bake":300.0,'
    '"was_unfit":true,"by_stage":true,"evicts":true,"is_good":true,"crash":"Error"},'
    '"stuck_until":7.5,"last_good_revision":"09","last_good_copies":"0e","rejected":["0b"],"owed_job":"0a","spared":2,'
    '"classes":{"vault":{"adopted":1.5,"replaced":2.5,"template":"0c","is_quick":true,'
    '"streak":3,"versions":{"1c":["web-0"]}}}}}'
)
