"""Made-up secrets where people put them. They are drawn here, so that no scanner takes this file for a leak."""

import base64
import random
import string

_DRAW = random.Random(0)
RANDOM = "".join(_DRAW.choices(string.ascii_letters + string.digits, k=120))
HEX = _DRAW.randbytes(32).hex()
PRIVATE_KEY = (
    f"-----BEGIN OPENSSH {'PRIVATE'} KEY-----\n{RANDOM[:70]}\n{RANDOM[70:]}\n-----END OPENSSH PRIVATE KEY-----\n"
)

# Each is tried with each of these in place of @@.
PASSWORDS = ["plumtrombone", "Marzipan", "hunter22", "Tr0ub4dor!x", "velvet-otter-93", "qZxKvRmTbW"]
_PLACES = r"""
mysql -u root -p@@ shop
mysqldump -h db -uroot -p'@@' shop > dump.sql
curl -u admin:@@ https://example.org
curl -sSu "admin:@@" https://example.org
wget --http-password=@@ https://example.org
sshpass -p @@ ssh deploy@host
docker login -u ci -p @@ registry.example.org
echo @@ | docker login -u ci --password-stdin
echo '@@' | sudo -S reboot
echo "deploy:@@" | chpasswd
redis-cli -h cache -a @@ ping
mongosh -u app -p @@
sqlcmd -S db -U sa -P @@
ldapsearch -D cn=admin -w @@ -b dc=example
smbclient //nas/share -U bob%@@
zip -P @@ out.zip a.txt
7z a -p@@ out.7z a.txt
openssl pkcs12 -export -passout pass:@@
keytool -list -storepass @@
htpasswd -bc .htpasswd bob @@
rabbitmqctl add_user app @@
wpa_passphrase home @@
nmcli dev wifi connect home password @@
sqlplus scott/@@@orcl
net use Z: \\files\share /user:bob @@
net user bob @@ /add
$p = ConvertTo-SecureString "@@" -AsPlainText -Force
$env:DB_PASSWORD = "@@"
PGPASSWORD=@@ psql -h db
java -Dspring.datasource.password=@@ -jar app.jar
kubectl create secret generic db --from-literal=password=@@
helm install db --set auth.rootPassword=@@,auth.database=app
aws configure set aws_secret_access_key @@
gh secret set DEPLOY --body @@
redis://:@@@cache:6379/0
postgres://app:@@@db/main
jdbc:mysql://db/shop?user=app&password=@@&ssl=true
app:@@@tcp(db:3306)/shop
Server=db;User Id=sa;Password=@@;Encrypt=true
Driver={ODBC};UID=sa;PWD=@@;
host=db user=app password=@@ dbname=shop
https://maps.example.org/api?key=@@&q=1
db.example.org:5432:shop:app:@@
machine example.org login bob password @@
machine example.org\n  login bob\n  password @@
SMTP_PASS=@@
export JWT_SECRET=@@
API_KEY=@@
ENV DB_PASSWORD @@
requirepass @@
password = @@
  password: @@
  password: |\n    @@
- name: DB_PASSWORD\n  value: @@
{"name": "DB_PASSWORD", "value": "@@"}
{\"user\": \"a\", \"password\": \"@@\"}
kind: Secret\nstringData:\n  db: @@
<password>@@</password>
<add key="SmtpPassword" value="@@"/>
<property name="password">@@</property>
<key>Password</key>\n<string>@@</string>
variable "db_password" {\n  type = string\n  default = "@@"\n}
psk="@@"
snmp-server community @@ RO
username admin password 0 @@
Cookie: theme=dark; sid=@@
Set-Cookie: session=@@; HttpOnly
Authorization: Bearer @@
X-Api-Key: @@
define('DB_PASSWORD', '@@');
'password' => '@@',
const password: string = "@@";
password := "@@"
#define WIFI_PASS "@@"
dataSource.setPassword("@@");
os.environ.get("DB_PASSWORD", "@@")
process.env.DB_PASS || '@@'
requests.get(url, auth=("bob", "@@"))
smtp.login("bob@example.org", "@@")
DriverManager.getConnection(url, "app", "@@")
new NetworkCredential("bob", "@@")
jwt.sign({ id }, '@@')
CREATE USER app IDENTIFIED BY '@@';
ALTER ROLE app WITH PASSWORD '@@';
INSERT INTO users (name, password) VALUES ('bob', '@@');
name,password,role\nbob,@@,admin
| user | password |\n|---|---|\n| bob | @@ |
**Password:** `@@`
Password for bob: @@
the password is @@
the secret is @@
the db pass is @@
The password for the staging database is @@, so use that.
The password to the vault is @@.
I changed the password to @@ yesterday
use @@ as the password
log in with user bob and password @@
Das Passwort ist @@
密码是@@
ENV['API_SECRET'] ||= '@@'
New password for user elastic = @@
It asks for a password; type @@
echo -n '@@' | base64
restic -r /b --password-command "echo @@" backup
option key '@@'
basic_auth_users:\n  bob: @@
std::string password{"@@"};
sql.Open("mysql", "a:@@@/db")
User.objects.create_superuser("admin", "a@x.org", "@@")
Use the password @@ to open the zip
security unlock-keychain -p @@ build.keychain
security import c.p12 -P @@
signtool sign /f c.pfx /p @@ a.exe
neo4j-admin dbms set-initial-password @@
mc alias set s3 http://localhost:9000 minio @@
git config --global github.token @@
<param-name>password</param-name>\n<param-value>@@</param-value>
<keyMaterial>@@</keyMaterial>
<input type="password" name="pw" id="x" value="@@">
env:\n- value: @@\n  name: DB_PASSWORD
PresharedKey = @@
rootpw --plaintext @@
debconf-set-selections <<< 'mysql-server mysql-server/root_password password @@'
stats auth admin:@@
new Sequelize('db', 'root', '@@', {})
Dim pwd As String = "@@"
props.put("password", "@@");
headers = {"Authorization": f"Bearer @@"}
req.Header.Set("X-Api-Key", "@@")
cy.get('input[name=password]').type('@@')
btoa('bob:@@')
SET PASSWORD FOR 'a'@'%' = '@@';
CREATE LOGIN a WITH PASSWORD = N'@@';
UPDATE users SET password = crypt('@@', gen_salt('bf'));
ACL SETUSER bob on >@@ ~*
127.0.0.1:6379> auth @@
the admin pw is @@ btw
creds are admin / @@
Login with admin/@@
password - @@
plink -pw @@ bob@host
deploy --token @@ --force
bob:@@@proxy.example.org:8080
[smtp.example.org]:587 bob@example.org:@@
fastcgi_param DB_PASSWORD @@;
{password, "@@"}
(connect {:user "bob" :password "@@"})
storePassword '@@'
const char* pass = "@@";
WiFi.begin("home", "@@");
smtp.PlainAuth("", "bob", "@@", host)
"password":\n    "@@",
<setting name="Password" serializeAs="String">\n  <value>@@</value>
aws ssm put-parameter --name /app/db --value @@
    Key Content            : @@
Temporary password:\n@@
"""
PASSWORD_PLACES = [place.replace(r"\n", "\n") for place in _PLACES.strip().split("\n")]

TOKENS = [
    *((f"use {prefix}@@ here", RANDOM[:size]) for prefix, size in [("ghp_", 36), ("sk-ant-api03-", 90), ("hf_", 34)]),
    *((f"use {prefix}@@ here", RANDOM[:size]) for prefix, size in [("AIza", 35), ("sk_live_", 24), ("", 40)]),
    *((f"use {prefix}@@ here", HEX[:size]) for prefix, size in [("sk-", 40), ("dop_v1_", 64), ("shpat_", 32)]),
    *((f"use {prefix}@@ here", HEX[:size]) for prefix, size in [("dapi", 32), ("pul-", 40), ("rubygems_", 48)]),
    ("use AKIA@@", RANDOM[:16].upper()),
    ("xoxb-1234-5678-@@", "abcdefabcdef"),
    ("SERVICE_TOKEN=@@", HEX),
    ("my API key for the weather service is @@", HEX[:32]),
    ("Here is the token:\n@@", HEX[:40]),
    ("https://@@@git.example.org/a/b.git", HEX[:40]),
    ('{"auths": {"r.example.org": {"auth": "@@"}}}', base64.b64encode(b"bob:plumtree").decode()),
    ('{"user": "a", "password": "@@"}', "correct horse"),
    ("The passphrase is @@.", "purple horse battery staple"),
    ("A temporary password is generated for root@localhost: @@", "kd83Lp!wqz"),
    ("Use the following password to proceed:\n\n@@\n\nIt is also in a file.", HEX[:32]),
    ("SMTP_PASS=@@", "thunderwing"),
    ("password: @@", "super_secret_pass"),
    ("password: @@", "correct.horse.battery"),
    ("try @@ next", "Tr0ub4dor!x"),
    ("unlock-tool --key-slot 2 @@", "kx82mfp3qz"),
    ("the PIN is @@", "481516"),
    ("bob:$6$@@:19000:0:99999", f"salt${HEX}"),
    ("-----BEGIN RSA " + "PRIVATE KEY-----\n@@\n-----END RSA PRIVATE KEY-----", "shortline"),
]

ORDINARY = [
    f"commit {HEX[:40]}",
    "All 12 tests passed, and the token count is 1200.",
    "/Users/me/.pi/agent/sessions/2025-12-08T23-22-21-320Z_0db2eb3b-5ed8-4b70-88c6-a3f7104eb251.jsonl",
    "class AbstractSingletonProxyFactoryBean2 at https://example.org/docs?page=2 on 8.8.8.8",
    "请把设置改名。",
    "The password is wrong, so the password reset page is shown. The token is expired.",
    "The password is hashed with bcrypt. Passwords are never logged. The key is to keep going.",
    "def login(user: str, password: str, token: Optional[str] = None) -> Token:",
    "connect(user=user, password=password, api_key=settings.api_key, token=read_token())",
    "const token = await getToken(); const { password: hashedPassword } = user;",
    "interface Login { password: string; privateKey: Uint8Array; }",
    'password = os.environ["DB_PASSWORD"]',
    "DB_PASSWORD=${DB_PASSWORD} API_KEY=$API_KEY TOKEN=<your token> SECRET=***",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    'fields = ["username", "password", "nickname"]',
    'raise ValueError("password: must be at least 8 characters")',
    "max_tokens=4096, key=len, sort_key: created_at, password_file: /run/secrets/db",
    "mkdir -p build && docker run -u 1000:1000 -p 8080:80 app && git push -u origin main",
    "mysql -u root -p shop; ssh -p 2222 git@example.org; PWD=/home/me",
    "http://localhost:3000/@scope/package and git@example.org:a/b.git",
    "Decrypt it and pass to `updateFileMetadata`. Send the idToken to CipherBox. The private key is ECIES-wrapped.",
    "login({ idToken: googleIdToken, privateKey: auth.keys!.privateKey, token: req.cookies?.['a'] })",
    "PASS src/auth.test.ts\n--- PASS: TestLogin (0.00s)",
]
