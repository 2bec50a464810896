-- What the migrations make of an empty SQLite catalog, in a tenth of their time. A test checks that the two agree.

CREATE TABLE alembic_version (
    version_num VARCHAR(32) NOT NULL,
    CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
CREATE TABLE documents (
    document_id VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    tenant VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    file_key VARCHAR NOT NULL,
    page_count INTEGER NOT NULL,
    first_page INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    latest BOOLEAN NOT NULL,
    received_at DATETIME NOT NULL,
    sha256 VARCHAR,
    format VARCHAR,
    parent_id VARCHAR,
    status VARCHAR,
    schema VARCHAR,
    schema_key VARCHAR,
    recipe VARCHAR,
    duplicate_of VARCHAR,
    parties VARCHAR,
    governing_law VARCHAR,
    notice_deadline VARCHAR,
    expiration_date VARCHAR,
    deadline VARCHAR,
    currency VARCHAR,
    vendor VARCHAR,
    duplicate_key VARCHAR,
    layout VARCHAR,
    amount DOUBLE,
    audit BOOLEAN,
    reviewed BOOLEAN,
    input_id BIGINT,
    published_at DATETIME, direction VARCHAR, invoice_date VARCHAR, looks_unpayable BOOLEAN, batch_at DATETIME, given_kind VARCHAR, is_whole BOOLEAN, terms_since VARCHAR, terms_until VARCHAR, term_state VARCHAR, belongs_to VARCHAR, schedule TEXT, main_date VARCHAR, main_party VARCHAR, main_currency VARCHAR, sort_keys VARCHAR, main_amount BIGINT,
    PRIMARY KEY (document_id, version)
);
CREATE INDEX documents_by_file ON documents (file_key);
CREATE INDEX documents_by_name ON documents (tenant, name, document_id);
CREATE INDEX documents_by_status ON documents (tenant, status);
CREATE TABLE arrivals (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    file_key VARCHAR NOT NULL,
    uri VARCHAR NOT NULL,
    received_at DATETIME NOT NULL,
    metadata JSON NOT NULL,
    container_key VARCHAR
);
CREATE INDEX arrivals_by_container ON arrivals (container_key);
CREATE INDEX arrivals_by_file ON arrivals (file_key);
CREATE TABLE pages (
    file_key VARCHAR NOT NULL,
    page INTEGER NOT NULL,
    status VARCHAR NOT NULL,
    route VARCHAR NOT NULL,
    poor BOOLEAN NOT NULL,
    piece VARCHAR NOT NULL,
    PRIMARY KEY (file_key, page)
);
CREATE TABLE records (
    document_id VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    status VARCHAR NOT NULL,
    reviewed BOOLEAN NOT NULL,
    published_at DATETIME NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (document_id, version, revision)
);
CREATE TABLE links (
    document_id VARCHAR NOT NULL,
    relation VARCHAR NOT NULL,
    target_id VARCHAR NOT NULL,
    PRIMARY KEY (document_id, relation, target_id)
);
CREATE INDEX links_by_target ON links (target_id);
CREATE TABLE passages (
    rowid BIGINT NOT NULL,
    document_id VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    page INTEGER NOT NULL,
    PRIMARY KEY (rowid)
);
CREATE INDEX passages_by_document ON passages (document_id);
CREATE TABLE schemas (
    "key" VARCHAR NOT NULL,
    definition JSON NOT NULL,
    PRIMARY KEY ("key")
);
CREATE TABLE jobs (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    tenant VARCHAR NOT NULL,
    signature VARCHAR NOT NULL,
    started_at DATETIME NOT NULL,
    seen_at DATETIME NOT NULL,
    finished_at DATETIME,
    figures JSON
);
CREATE INDEX jobs_by_signature ON jobs (signature);
CREATE TABLE inputs (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    job_id BIGINT NOT NULL,
    details JSON NOT NULL,
    attempts INTEGER NOT NULL,
    uri VARCHAR NOT NULL,
    stamp VARCHAR NOT NULL,
    tenant VARCHAR NOT NULL,
    schema_key VARCHAR NOT NULL,
    state VARCHAR NOT NULL,
    document_id VARCHAR,
    version INTEGER,
    cause VARCHAR
, driver_id VARCHAR);
CREATE INDEX inputs_by_document ON inputs (document_id);
CREATE INDEX inputs_by_state ON inputs (job_id, state, id);
CREATE UNIQUE INDEX inputs_one_of_each ON inputs (job_id, uri, stamp);
CREATE TABLE requests (
    tenant VARCHAR NOT NULL,
    request_id VARCHAR NOT NULL,
    document_id VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (tenant, request_id)
);
CREATE TABLE tokens (
    token_id VARCHAR NOT NULL,
    digest VARCHAR NOT NULL,
    tenant VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    created_at DATETIME NOT NULL,
    revoked_at DATETIME,
    PRIMARY KEY (token_id)
);
CREATE UNIQUE INDEX tokens_one_digest ON tokens (digest);
CREATE TABLE decisions (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    document_id VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    at DATETIME NOT NULL,
    changes JSON NOT NULL,
    tenant VARCHAR NOT NULL,
    "by" VARCHAR NOT NULL,
    decision VARCHAR NOT NULL,
    schema VARCHAR NOT NULL,
    was_audit BOOLEAN NOT NULL,
    corrected BOOLEAN NOT NULL,
    seconds DOUBLE,
    vendor VARCHAR
, undone BOOLEAN DEFAULT '0' NOT NULL, request_id VARCHAR, edits JSON);
CREATE INDEX decisions_by_document ON decisions (document_id);
CREATE INDEX decisions_by_tenant ON decisions (tenant, id);
CREATE TABLE lessons (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    tenant VARCHAR NOT NULL,
    document_id VARCHAR NOT NULL,
    lesson JSON NOT NULL
);
CREATE INDEX lessons_by_tenant ON lessons (tenant, id);
CREATE TABLE outbox (
    "key" VARCHAR NOT NULL,
    tenant VARCHAR NOT NULL,
    document_id VARCHAR NOT NULL,
    identity VARCHAR NOT NULL,
    state VARCHAR NOT NULL,
    attempts INTEGER NOT NULL,
    tried_at DATETIME,
    digest VARCHAR,
    answer VARCHAR, renewals INTEGER DEFAULT '0' NOT NULL, body_hash VARCHAR,
    PRIMARY KEY ("key")
);
CREATE INDEX outbox_by_document ON outbox (document_id);
CREATE INDEX outbox_by_identity ON outbox (identity);
CREATE INDEX documents_by_amount ON documents (amount, tenant, looks_unpayable, duplicate_key);
CREATE TABLE record_keys (
    document_id VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    is_own BOOLEAN NOT NULL,
    "key" VARCHAR NOT NULL,
    tenant VARCHAR NOT NULL,
    PRIMARY KEY (document_id, version, is_own, "key")
);
CREATE INDEX record_keys_by_key ON record_keys ("key", tenant, is_own);
CREATE TABLE name_links (
    document_id VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    target_id VARCHAR NOT NULL,
    PRIMARY KEY (document_id, version, target_id)
);
CREATE INDEX name_links_by_target ON name_links (target_id);
CREATE TABLE listed_orders (
    tenant VARCHAR NOT NULL,
    "key" VARCHAR NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, "key")
);
CREATE TABLE drivers (
    id VARCHAR NOT NULL,
    seen_at DATETIME NOT NULL,
    PRIMARY KEY (id)
);
CREATE TABLE deletions (
    tenant VARCHAR NOT NULL,
    key_start VARCHAR NOT NULL,
    number BIGINT NOT NULL,
    PRIMARY KEY (tenant, key_start)
);
CREATE TABLE piece_contents (
    file_key VARCHAR NOT NULL,
    piece VARCHAR NOT NULL
);
CREATE INDEX piece_contents_by_file ON piece_contents (file_key);
CREATE INDEX piece_contents_by_piece ON piece_contents (piece);
CREATE INDEX arrivals_by_uri ON arrivals (uri);
CREATE INDEX lessons_by_document ON lessons (document_id);
CREATE TABLE drafts (
    document_id VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    "by" VARCHAR NOT NULL,
    body JSON NOT NULL,
    PRIMARY KEY (document_id, version, "by")
);
CREATE TABLE claims (
    document_id VARCHAR NOT NULL,
    version INTEGER NOT NULL,
    "by" VARCHAR NOT NULL,
    expires_at DATETIME NOT NULL,
    PRIMARY KEY (document_id, version)
);
CREATE INDEX documents_by_agreement ON documents (belongs_to, tenant) WHERE belongs_to IS NOT NULL;
CREATE INDEX documents_by_deadline ON documents (tenant, deadline, term_state, document_id, status, latest, terms_since, terms_until) WHERE term_state IS NOT NULL;
CREATE INDEX documents_by_kind ON documents (tenant, schema, schema_key) WHERE sort_keys IS NOT NULL;
CREATE INDEX documents_in_tables ON documents (tenant, latest, schema, schema_key, main_currency, status, direction, duplicate_of, main_amount, main_date, term_state, terms_since, document_id, version, received_at, deadline, notice_deadline, expiration_date, governing_law, name, main_party, parties, sort_keys) WHERE sort_keys IS NOT NULL;
CREATE VIRTUAL TABLE passage_text USING fts5(text, terms, tokenize = 'unicode61 remove_diacritics 2');
CREATE INDEX documents_by_layout ON documents (vendor, tenant, status, reviewed, received_at) WHERE layout IS NOT NULL;
CREATE INDEX documents_by_duplicate_key ON documents (duplicate_key, tenant, amount) WHERE duplicate_key IS NOT NULL;
INSERT INTO alembic_version VALUES ('0008')
