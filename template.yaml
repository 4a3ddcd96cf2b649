AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: label-backend. `make deploy` puts it on AWS, and `label-backend up` runs it on one machine.

# `make generate` writes what stands between cog's markers, here and in infra/, from the routes and queues in the code.

Parameters:
  Size:
    Type: String
    Default: small
    AllowedValues: [small, medium, large]
    Description: The servers, and the caps that go with them. docs/operations.md explains this and what follows.
  ReserveConcurrency:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Caps each API function. It needs a Lambda quota that new accounts lack.
  AlarmEmail:
    Type: String
    Default: ""
  BackupDays:
    Type: Number
    Default: 14
    MinValue: 1
    MaxValue: 35
    Description: How far back the database can be restored, and so how long deleted files are kept.
  LogDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365, 731, 1827, 3653]
  DatabaseProtection:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Refuses the database's deletion.
  DatabaseSnapshot:
    Type: String
    Default: ""
    Description: Replaces the database with this snapshot's. Once it is set, never empty it.
  Zones:
    Type: String
    Default: ""
    AllowedPattern: ([a-z0-9-]+,[a-z0-9-]+)?
    Description: Two availability zones, separated by a comma. Empty takes the region's first two.
  GatewayLogRoleArn:
    Type: String
    Default: ""
    Description: The role through which API Gateway writes logs. An account has one for each region. Empty makes it.

  # What an operator may bring. The stack makes whatever is left empty.
  VpcId:
    Type: String
    Default: ""
  SubnetIds:
    Type: String
    Default: ""
    Description: Private subnets in two or more zones, separated by commas.
  SecurityGroupId:
    Type: String
    Default: ""
    Description: For the functions.
  DatabaseUrl:
    Type: String
    Default: ""
    AllowedPattern: (postgres(ql)?://[^@]+)?
    ConstraintDescription: must be a postgresql:// URL with no user or password. Those go in DatabaseOwnerSecretArn.
  DatabaseOwnerSecretArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+)?
    Description: A secret with the `username` and `password` of the database's owner, who has CREATEROLE.
  AppDatabaseUrl:
    Type: String
    NoEcho: true
    Default: ""
    Description: Instead of those two, for a database that you migrate yourself. A URL for the application's role.
  RedisUrl:
    Type: String
    NoEcho: true
    Default: ""
  RedisSecretArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+)?
    Description: A secret with the `password`, and any `username`, if RedisUrl holds neither.

  Workbench:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Serves the workbench from CloudFront.
  CorsOrigin:
    Type: String
    Default: "*"
    Description: The origin whose pages may call the API. Tokens travel in a header, never in a cookie.
  AiAllowedUrls:
    Type: String
    Default: ""
    Description: The URLs, separated by commas, that a company may choose as its glm_api_base_url.
  AiProvider:
    Type: String
    Default: none
    AllowedValues: [none, chat, service]
    Description: An OpenAI-shaped API (`chat`), or your own AI service. docs/models.md explains the Ai parameters.
  AiBaseUrl:
    Type: String
    Default: ""
  AiApiKey:
    Type: String
    NoEcho: true
    Default: ""
  AiModel:
    Type: String
    Default: ""
  AiVisionModel:
    Type: String
    Default: ""
  AiMaxCalls:
    Type: Number
    Default: "4"
    MinValue: 1
    MaxValue: 1000
  AiTimeoutSeconds:
    Type: Number
    Default: "180"
    MinValue: 1
    MaxValue: 600
  AiBoxScale:
    Type: String
    Default: "1000"
    AllowedValues: ["1000", "1", pixels]
  AiDialect:
    Type: String
    Default: auto
    AllowedValues: [auto, zhipu, dashscope, openai]
  AiChatOptions:
    Type: String
    Default: ""
  CompanyProviders:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: With AiProvider none, still gives the functions a way out, to the providers of `company set-ai`.
  CallbackAllowedCidrs:
    Type: String
    Default: ""
    Description: The address ranges, separated by commas, from which the AI service may call back. Empty allows any.
  WebhookAllowedUrls:
    Type: String
    Default: ""
    Description: The URLs, separated by commas, under which a company's webhooks may lie. Empty allows none.

Metadata:
  cfn-lint:
    config:
      ignore_checks: [W1030, W1033] # They try the empty defaults as a network's ids, which the first rule prevents.

Rules:
  WholeNetwork:
    RuleCondition:
      !Not [!And [!Equals [!Ref VpcId, ""], !Equals [!Ref SubnetIds, ""], !Equals [!Ref SecurityGroupId, ""]]]
    Assertions:
      - Assert: !Not [!Or [!Equals [!Ref VpcId, ""], !Equals [!Ref SubnetIds, ""], !Equals [!Ref SecurityGroupId, ""]]]
        AssertDescription: Give VpcId, SubnetIds and SecurityGroupId together.
  WholeDatabase:
    RuleCondition: !Not [!And [!Equals [!Ref DatabaseUrl, ""], !Equals [!Ref DatabaseOwnerSecretArn, ""]]]
    Assertions:
      - Assert: !Not [!Or [!Equals [!Ref DatabaseUrl, ""], !Equals [!Ref DatabaseOwnerSecretArn, ""]]]
        AssertDescription: Give DatabaseUrl and DatabaseOwnerSecretArn together.
      - Assert: !Equals [!Ref AppDatabaseUrl, ""]
        AssertDescription: Give DatabaseUrl or AppDatabaseUrl, not both.

# The last four are instances at once: of the authorizer, each API function, each worker that waits for a model, and
# each other worker. A test adds up their connections, and holds the sum under what the database takes.
Mappings:
  Sizes:
    small: {Database: db.t4g.medium, Cache: cache.t4g.micro, Standby: "false", Rate: 200, Burst: 200,
      Authorizer: 35, Api: 15, ModelWorkers: 12, Workers: 4}
    medium: {Database: db.m7g.large, Cache: cache.t4g.small, Standby: "true", Rate: 500, Burst: 500,
      Authorizer: 70, Api: 30, ModelWorkers: 24, Workers: 8}
    large: {Database: db.m7g.2xlarge, Cache: cache.m7g.large, Standby: "true", Rate: 2000, Burst: 2000,
      Authorizer: 300, Api: 120, ModelWorkers: 100, Workers: 30}

Conditions:
  Reserves: !Equals [!Ref ReserveConcurrency, "true"]
  HasOwner: !Equals [!Ref AppDatabaseUrl, ""]
  MakesDatabase: !And [!Condition HasOwner, !Equals [!Ref DatabaseUrl, ""]]
  MakesCache: !Equals [!Ref RedisUrl, ""]
  MakesNetwork: !And [!Equals [!Ref VpcId, ""], !Or [!Condition MakesDatabase, !Condition MakesCache]]
  InVpc: !Or [!Condition MakesNetwork, !Not [!Equals [!Ref VpcId, ""]]]
  NeedsNoWayOut: !And
    - !Equals [!Ref AiProvider, none]
    - !Equals [!Ref CompanyProviders, "false"]
    - !Equals [!Ref WebhookAllowedUrls, ""]
    - !Condition MakesDatabase
    - !Condition MakesCache
  HasAiKey: !Not [!Equals [!Ref AiApiKey, ""]]
  HasWorkbench: !Equals [!Ref Workbench, "true"]
  MakesGatewayLogRole: !Equals [!Ref GatewayLogRoleArn, ""]

Globals:
  Function:
    Runtime: python3.12
    Handler: app.app
    MemorySize: 512
    Timeout: 29
    Layers: [!Ref CoreLayer]
    LoggingConfig: {LogGroup: !Ref FunctionLogs} # One for all, so that one query follows a request to its jobs.
    # Workers are capped at their queues instead: a message that meets this cap would count as failed.
    ReservedConcurrentExecutions: !If [Reserves, !FindInMap [Sizes, !Ref Size, Api], !Ref AWS::NoValue]
    VpcConfig: !If
      - InVpc
      - SubnetIds: !Split [",", !If [MakesNetwork, !GetAtt Network.Outputs.SubnetIds, !Ref SubnetIds]]
        SecurityGroupIds: [!If [MakesNetwork, !GetAtt Network.Outputs.FunctionGroupId, !Ref SecurityGroupId]]
      - !Ref AWS::NoValue
    Environment:
      Variables:
        LABEL_STACK: !Ref AWS::StackName
        LABEL_APP_DATABASE_URL:
          !If [MakesDatabase, !GetAtt Database.Outputs.Url, !If [HasOwner, !Ref DatabaseUrl, !Ref AppDatabaseUrl]]
        LABEL_APP_DATABASE_SECRET: !If [HasOwner, !GetAtt AppSecret.Id, ""]
        LABEL_REDIS_URL: !If [MakesCache, !GetAtt Cache.Outputs.Url, !Ref RedisUrl]
        LABEL_REDIS_SECRET: !If [MakesCache, !GetAtt Cache.Outputs.SecretArn, !Ref RedisSecretArn]
        LABEL_CORS_ORIGIN: !Ref CorsOrigin
        LABEL_AI_PROVIDER: !Ref AiProvider # The key goes only to the four workers that call a model.
        LABEL_AI_BASE_URL: !Ref AiBaseUrl
        LABEL_AI_MODEL: !Ref AiModel
        LABEL_AI_VISION_MODEL: !Ref AiVisionModel
        LABEL_AI_MAX_CALLS: !Ref AiMaxCalls
        LABEL_AI_TIMEOUT_SECONDS: !Ref AiTimeoutSeconds
        LABEL_AI_BOX_SCALE: !Ref AiBoxScale
        LABEL_AI_DIALECT: !Ref AiDialect
        LABEL_AI_CHAT_OPTIONS: !Ref AiChatOptions
        LABEL_AI_ALLOWED_URLS: !Ref AiAllowedUrls
        LABEL_WEBHOOK_ALLOWED_URLS: !Ref WebhookAllowedUrls
        LABEL_SOURCE_BUCKET: !Ref SourceBucket
        LABEL_EXPORT_BUCKET: !Ref ExportBucket
        # [[[cog print(each_queue("LABEL_<NAME>_QUEUE_URL: !Ref <Name>Queue")) ]]]
        LABEL_INGEST_QUEUE_URL: !Ref IngestQueue
        LABEL_QA_QUEUE_URL: !Ref QaQueue
        LABEL_EXPORT_QUEUE_URL: !Ref ExportQueue
        LABEL_BULK_QUEUE_URL: !Ref BulkQueue
        LABEL_VIDEO_QUEUE_URL: !Ref VideoQueue
        LABEL_SUGGEST_QUEUE_URL: !Ref SuggestQueue
        LABEL_FINETUNE_QUEUE_URL: !Ref FinetuneQueue
        LABEL_OCR_QUEUE_URL: !Ref OcrQueue
        LABEL_WEBHOOK_QUEUE_URL: !Ref WebhookQueue
        # [[[end]]]
        # Sub turns each number into text, which CloudFormation would do by itself, and an emulator does not.
        LABEL_WORKERS: !Sub ["${Count}", {Count: !FindInMap [Sizes, !Ref Size, Workers]}]
        LABEL_MODEL_WORKERS: !Sub ["${Count}", {Count: !FindInMap [Sizes, !Ref Size, ModelWorkers]}]

Resources:
  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: ., WorkingDirectory: .}
    Properties:
      ContentUri: layers/core
      CompatibleRuntimes: [python3.12]
      RetentionPolicy: Delete

  MediaLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: ., WorkingDirectory: .}
    Properties:
      ContentUri: layers/media
      CompatibleRuntimes: [python3.12]
      RetentionPolicy: Delete

  OcrLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: x86_64, ContextPath: ., WorkingDirectory: .}
    Properties:
      ContentUri: layers/media
      CompatibleRuntimes: [python3.12]
      RetentionPolicy: Delete

  # What the functions stand on ----------------------------------------------------------------------------------------

  Network:
    Type: AWS::CloudFormation::Stack
    Condition: MakesNetwork
    Properties:
      TemplateURL: infra/network.yaml
      Parameters:
        Zones: !Ref Zones
        WayOut: !If [NeedsNoWayOut, "false", "true"]

  # CloudFront refuses an unverified account at once, but a rollback would wait for these two slow stacks. So they come
  # after it. DependsOn takes no condition, and `sam build` drops a reference in Metadata, so a parameter does it.
  Database:
    Type: AWS::CloudFormation::Stack
    Condition: MakesDatabase
    Properties:
      TemplateURL: infra/database.yaml
      Parameters:
        After: !If [HasWorkbench, !Ref Site, ""]
        Name: !Ref AWS::StackName
        VpcId: !If [MakesNetwork, !GetAtt Network.Outputs.VpcId, !Ref VpcId]
        SubnetIds: !If [MakesNetwork, !GetAtt Network.Outputs.SubnetIds, !Ref SubnetIds]
        FunctionGroupId: !If [MakesNetwork, !GetAtt Network.Outputs.FunctionGroupId, !Ref SecurityGroupId]
        AppSecretArn: !GetAtt AppSecret.Id
        InstanceClass: !FindInMap [Sizes, !Ref Size, Database]
        Standby: !FindInMap [Sizes, !Ref Size, Standby]
        Protection: !Ref DatabaseProtection
        BackupDays: !Ref BackupDays
        Snapshot: !Ref DatabaseSnapshot

  Cache:
    Type: AWS::CloudFormation::Stack
    Condition: MakesCache
    Properties:
      TemplateURL: infra/cache.yaml
      Parameters:
        After: !If [HasWorkbench, !Ref Site, ""]
        Name: !Ref AWS::StackName
        VpcId: !If [MakesNetwork, !GetAtt Network.Outputs.VpcId, !Ref VpcId]
        SubnetIds: !If [MakesNetwork, !GetAtt Network.Outputs.SubnetIds, !Ref SubnetIds]
        FunctionGroupId: !If [MakesNetwork, !GetAtt Network.Outputs.FunctionGroupId, !Ref SecurityGroupId]
        NodeType: !FindInMap [Sizes, !Ref Size, Cache]

  AppSecret:
    Type: AWS::SecretsManager::Secret
    Condition: HasOwner
    Properties:
      Description: !Sub The database role of ${AWS::StackName}'s functions
      GenerateSecretString:
        SecretStringTemplate: !Sub '{"username": "${AWS::StackName}_app"}' # A server's databases share its roles.
        GenerateStringKey: password
        ExcludePunctuation: true

  AiSecret:
    Type: AWS::SecretsManager::Secret
    Condition: HasAiKey
    Properties:
      Description: !Sub The key with which ${AWS::StackName} calls its model
      SecretString: !Ref AiApiKey

  SealingSecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: !Sub Encrypts the keys of ${AWS::StackName}'s companies
      GenerateSecretString: {PasswordLength: 64, ExcludePunctuation: true}

  Roles:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: infra/roles.yaml
      Parameters:
        Sources: !GetAtt SourceBucket.Arn
        Exports: !GetAtt ExportBucket.Arn
        Logs: !GetAtt FunctionLogs.Arn
        # [[[cog print(each_queue("<Name>Queue: !GetAtt <Name>Queue.Arn")) ]]]
        IngestQueue: !GetAtt IngestQueue.Arn
        QaQueue: !GetAtt QaQueue.Arn
        ExportQueue: !GetAtt ExportQueue.Arn
        BulkQueue: !GetAtt BulkQueue.Arn
        VideoQueue: !GetAtt VideoQueue.Arn
        SuggestQueue: !GetAtt SuggestQueue.Arn
        FinetuneQueue: !GetAtt FinetuneQueue.Arn
        OcrQueue: !GetAtt OcrQueue.Arn
        WebhookQueue: !GetAtt WebhookQueue.Arn
        # [[[end]]]
        AppSecretArn: !If [HasOwner, !GetAtt AppSecret.Id, ""]
        OwnerSecretArn: !If [MakesDatabase, !GetAtt Database.Outputs.OwnerSecretArn, !Ref DatabaseOwnerSecretArn]
        RedisSecretArn: !If [MakesCache, !GetAtt Cache.Outputs.SecretArn, !Ref RedisSecretArn]
        AiSecretArn: !If [HasAiKey, !GetAtt AiSecret.Id, ""]
        SealingSecretArn: !GetAtt SealingSecret.Id
        InVpc: !If [InVpc, "true", "false"]

  OperatorFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/operator
      Role: !GetAtt Roles.Outputs.Operator
      ReservedConcurrentExecutions: !Ref AWS::NoValue
      Handler: app.handler
      Timeout: 900
      Environment:
        Variables:
          LABEL_OWNER_SECRET: !If [MakesDatabase, !GetAtt Database.Outputs.OwnerSecretArn, !Ref DatabaseOwnerSecretArn]
          LABEL_SEALING_KEY_SECRET: !GetAtt SealingSecret.Id

  # Every other function waits for this, so new code never meets an old schema. It runs when a property changes.
  Migrations:
    Type: Custom::Migrations
    Properties:
      ServiceToken: !GetAtt OperatorFunction.Arn
      ServiceTimeout: 960
      PatienceSeconds: !If [MakesDatabase, 600, 0]
      Code: !Ref CoreLayer
      Database: !If [MakesDatabase, !GetAtt Database.Outputs.InstanceId, !Ref DatabaseUrl]

  # The API ------------------------------------------------------------------------------------------------------------

  Api:
    Type: AWS::Serverless::Api
    DependsOn: GatewayAccount
    Properties:
      Name: !Ref AWS::StackName
      StageName: v1
      OpenApiVersion: "2.0" # Without it SAM adds a second stage, which has no throttling and no access log.
      AlwaysDeploy: true # Or a new CorsOrigin would not reach the stage.
      EndpointConfiguration: {Type: REGIONAL}
      MethodSettings:
        - ResourcePath: /*
          HttpMethod: "*"
          ThrottlingRateLimit: !FindInMap [Sizes, !Ref Size, Rate]
          ThrottlingBurstLimit: !FindInMap [Sizes, !Ref Size, Burst]
        # Anyone can call it, and each call costs a bcrypt hash.
        - {ResourcePath: /~1api~1auth~1login, HttpMethod: POST, ThrottlingRateLimit: 20, ThrottlingBurstLimit: 50}
      AccessLogSetting:
        DestinationArn: !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:${AccessLogs}
        # No query string: a callback's holds its secret. Nothing that a client can spell freely, either.
        Format: >-
          {"correlation_id": "$context.requestId", "ip": "$context.identity.sourceIp",
          "route": "$context.httpMethod $context.resourcePath", "status": "$context.status",
          "ms": "$context.responseLatency", "error": "$context.error.responseType",
          "company_id": "$context.authorizer.companyId", "user_id": "$context.authorizer.userId"}
      BinaryMediaTypes: [multipart/form-data]
      Cors:
        AllowOrigin: !Sub "'${CorsOrigin}'"
        AllowMethods: "'GET,POST,PUT,DELETE'"
        AllowHeaders: "'Authorization,Content-Type,Accept-Language'"
        MaxAge: "'3600'"
      Auth:
        DefaultAuthorizer: Token
        AddDefaultAuthorizerToCorsPreflight: false
        Authorizers:
          Token:
            FunctionArn: !GetAtt AuthorizerFunction.Arn
            Identity:
              ReauthorizeEvery: 0 # A cached answer would outlive a logout or a role change.
      # The gateway cannot read Accept-Language, so its own messages carry both languages.
      GatewayResponses:
        UNAUTHORIZED:
          StatusCode: 401
          ResponseParameters:
            Headers: {Access-Control-Allow-Origin: !Sub "'${CorsOrigin}'"}
          ResponseTemplates:
            application/json: >-
              {"code": "UNAUTHORIZED", "data": null,
              "message": "No valid token. Log in, and send Authorization: Bearer TOKEN.
              令牌缺失或已失效。请登录，并发送 Authorization: Bearer 令牌。"}
        MISSING_AUTHENTICATION_TOKEN:
          StatusCode: 404
          ResponseParameters:
            Headers: {Access-Control-Allow-Origin: !Sub "'${CorsOrigin}'"}
          ResponseTemplates:
            application/json: >-
              {"code": "NOT_FOUND", "data": null,
              "message": "No such route. See /api/openapi.json. 接口不存在，请参阅 /api/openapi.json。"}
        REQUEST_TOO_LARGE:
          StatusCode: 413
          ResponseParameters:
            Headers: {Access-Control-Allow-Origin: !Sub "'${CorsOrigin}'"}
          ResponseTemplates:
            application/json: >-
              {"code": "TOO_LARGE", "data": null,
              "message": "Too large. JSON is limited to 1 MiB, and a file to 4 MiB; for more, use /api/source/upload-url.
              请求过大：JSON 上限 1 MiB，文件上限 4 MiB；更大的文件请使用 /api/source/upload-url。"}
        THROTTLED:
          StatusCode: 429
          ResponseParameters:
            Headers: {Access-Control-Allow-Origin: !Sub "'${CorsOrigin}'"}
          ResponseTemplates:
            application/json: >-
              {"code": "TOO_MANY_ATTEMPTS", "data": null,
              "message": "Too many requests. Slow down. 请求过于频繁，请稍后重试。"}
        AUTHORIZER_FAILURE:
          StatusCode: 503
          ResponseParameters:
            Headers: {Access-Control-Allow-Origin: !Sub "'${CorsOrigin}'"}
          ResponseTemplates:
            application/json: >-
              {"code": "UNAVAILABLE", "data": null,
              "message": "The token cannot be checked now. Try again shortly. 暂时无法验证令牌，请稍后重试。"}
        DEFAULT_4XX:
          StatusCode: 400
          ResponseParameters:
            Headers: {Access-Control-Allow-Origin: !Sub "'${CorsOrigin}'"}
          ResponseTemplates:
            application/json: >-
              {"code": "VALIDATION_ERROR", "data": null,
              "message": "The request is malformed. See /api/openapi.json. 请求格式有误，请参阅 /api/openapi.json。"}
        DEFAULT_5XX:
          StatusCode: 500
          ResponseParameters:
            Headers: {Access-Control-Allow-Origin: !Sub "'${CorsOrigin}'"}
          ResponseTemplates:
            application/json: >-
              {"code": "INTERNAL_ERROR", "data": null,
              "message": "Something went wrong on the server. Try again. 服务器内部出错，请重试。"}

  AuthorizerFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/authorizer
      Role: !GetAtt Roles.Outputs.Authorizer
      ReservedConcurrentExecutions: !If [Reserves, !FindInMap [Sizes, !Ref Size, Authorizer], !Ref AWS::NoValue]
      Handler: app.handler
      Timeout: 15

  SystemFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/system
      Role: !GetAtt Roles.Outputs.System
      Events:
        # [[[cog print(api_events("system")) ]]]
        GetHealth: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/health", Auth: {Authorizer: NONE}}}
        GetOpenapi: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/openapi.json", Auth: {Authorizer: NONE}}}
        # [[[end]]]

  AuthFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/auth
      Role: !GetAtt Roles.Outputs.Auth
      Events:
        # [[[cog print(api_events("auth")) ]]]
        LogIn: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/auth/login", Auth: {Authorizer: NONE}}}
        LogOut: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/auth/logout"}}
        GetSession: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/auth/session", Auth: {Authorizer: NONE}}}
        GetMe: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/auth/me"}}
        ChangePassword: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/auth/password"}}
        # [[[end]]]

  UsersFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/users
      Role: !GetAtt Roles.Outputs.Users
      Events:
        # [[[cog print(api_events("users")) ]]]
        ListUsers: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/users"}}
        CreateUser: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/users"}}
        UpdateUser: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/users/{id}"}}
        SetUserStatus: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/users/{id}/status"}}
        SetUserRole: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/users/{id}/role"}}
        # [[[end]]]

  ProjectsFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/projects
      Role: !GetAtt Roles.Outputs.Projects
      Events:
        # [[[cog print(api_events("projects")) ]]]
        ListProjects: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/projects"}}
        CreateProject: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/projects"}}
        GetProject: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/projects/{id}"}}
        UpdateProject: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/projects/{id}"}}
        GetMembers: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/projects/{id}/members"}}
        SetMembers: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/projects/{id}/members"}}
        # [[[end]]]

  SourcesFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/sources
      Role: !GetAtt Roles.Outputs.Sources
      Events:
        # [[[cog print(api_events("sources")) ]]]
        UploadSource: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/source/upload"}}
        RequestUpload: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/source/upload-url"}}
        ListSources: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/source/list"}}
        GetSource: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/source/{id}"}}
        SetRelatedDocs: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/source/{id}/related-docs"}}
        ListUnits: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/units"}}
        EditUnit: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/units/{id}"}}
        ReingestSource: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/source/{id}/reingest"}}
        PreviewRemoval: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/source/{id}/removal"}}
        AbandonUpload: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/source/{id}/abandon"}}
        DeleteSource: {Type: Api, Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/source/{id}"}}
        SupersedeSource: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/source/{id}/supersede"}}
        # [[[end]]]

  VideoFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/video
      Role: !GetAtt Roles.Outputs.Video
      Environment:
        Variables:
          LABEL_CALLBACK_ALLOWED_CIDRS: !Ref CallbackAllowedCidrs
      Events:
        # [[[cog print(api_events("video")) ]]]
        ProcessFrames: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/video/{sourceId}/process-frames"}}
        ProcessToText: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/video/{sourceId}/process-to-text"}}
        ListVideoJobs: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/video/{sourceId}/jobs"}}
        ListFrames: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/video/{sourceId}/frames"}}
        ResetVideoJob: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/video/jobs/{jobId}/reset"}}
        ReceiveCallback: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/video/jobs/{jobId}/callback", Auth: {Authorizer: NONE}}}
        # [[[end]]]

  TasksFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/tasks
      Role: !GetAtt Roles.Outputs.Tasks
      Events:
        # [[[cog print(api_events("tasks")) ]]]
        CreateTasks: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks"}}
        ListTasks: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/tasks"}}
        ListPool: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/tasks/pool"}}
        ListMine: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/tasks/mine"}}
        ListPendingReview: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/tasks/pending-review"}}
        GetTask: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/tasks/{id}"}}
        ClaimTask: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/{id}/claim"}}
        UnclaimTask: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/{id}/unclaim"}}
        SkipTask: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/{id}/skip"}}
        ReclaimTask: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/{id}/reclaim"}}
        ReassignTask: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/tasks/{id}/reassign"}}
        PlanTasks: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/tasks/plan"}}
        CancelTask: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/{id}/cancel"}}
        ReopenTask: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/{id}/reopen"}}
        ClaimNextTask: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/next"}}
        ReserveNextReview: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/next-review"}}
        StartBulkAction: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/bulk"}}
        PreviewBulkAction: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/bulk/preview"}}
        ListBulkActions: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/tasks/bulk"}}
        GetBulkAction: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/tasks/bulk/{id}"}}
        ListLeftOut: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/tasks/bulk/{id}/left-out"}}
        StopBulkAction: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/bulk/{id}/stop"}}
        MarkGold: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/{id}/gold"}}
        UnmarkGold: {Type: Api, Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/tasks/{id}/gold"}}
        # [[[end]]]

  ExtractionFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/extraction
      Role: !GetAtt Roles.Outputs.Extraction
      MemorySize: 1024
      Layers: [!Ref MediaLayer] # For crops. It is loaded only when an image is approved.
      Events:
        # [[[cog print(api_events("extraction")) ]]]
        GetExtraction: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/extraction/{taskId}"}}
        SaveExtraction: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/extraction/{taskId}"}}
        CheckExtraction: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/extraction/{taskId}/check"}}
        SubmitExtraction: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/extraction/{taskId}/submit"}}
        ApproveExtraction: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/extraction/{taskId}/approve"}}
        RejectExtraction: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/extraction/{taskId}/reject"}}
        PreAnnotate: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/extraction/{taskId}/pre-annotate"}}
        RegenerateQa: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/extraction/{taskId}/regenerate-qa"}}
        # [[[end]]]

  QaFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/qa
      Role: !GetAtt Roles.Outputs.Qa
      Events:
        # [[[cog print(api_events("qa")) ]]]
        GetQa: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/qa/{taskId}"}}
        SaveQa: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/qa/{taskId}"}}
        CheckQa: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/qa/{taskId}/check"}}
        SubmitQa: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/qa/{taskId}/submit"}}
        ApproveQa: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/qa/{taskId}/approve"}}
        RejectQa: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/qa/{taskId}/reject"}}
        DraftPassagePairs: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/qa/{taskId}/draft"}}
        # [[[end]]]

  SamplesFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/samples
      Role: !GetAtt Roles.Outputs.Samples
      Events:
        # [[[cog print(api_events("samples")) ]]]
        ListSamples: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/training/samples"}}
        GetSample: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/training/samples/{id}"}}
        WithdrawSample: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/training/samples/{id}/withdraw"}}
        # [[[end]]]

  ExportsFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/exports
      Role: !GetAtt Roles.Outputs.Exports
      Events:
        # [[[cog print(api_events("exports")) ]]]
        CreateBatch: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/export/batch"}}
        PreviewBatch: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/export/preview"}}
        ListBatches: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/export/list"}}
        GetBatch: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/export/{batchId}/status"}}
        StartFinetune: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/export/{batchId}/finetune"}}
        CancelFinetune: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/export/{batchId}/finetune/cancel"}}
        RecordModel: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/export/{batchId}/models"}}
        CreateExam: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/exams"}}
        ListExams: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/exams"}}
        GetExam: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/exams/{id}"}}
        ListExamQuestions: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/exams/{id}/questions"}}
        StartExamRun: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/exams/{id}/runs"}}
        ListExamRuns: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/exams/{id}/runs"}}
        GetExamRun: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/exams/runs/{id}"}}
        ResumeExamRun: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/exams/runs/{id}/resume"}}
        ListExamAnswers: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/exams/runs/{id}/answers"}}
        OverruleExamAnswer: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/exams/runs/{id}/answers/{questionId}"}}
        CompareExamRuns: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/exams/runs/{id}/compare"}}
        # [[[end]]]

  GraphFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/graph
      Role: !GetAtt Roles.Outputs.Graph
      Events:
        # [[[cog print(api_events("graph")) ]]]
        ListFacts: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/graph/facts"}}
        GetFact: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/graph/facts/{id}"}}
        RetractFact: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/graph/facts/{id}/retract"}}
        GetOntology: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/graph/ontology"}}
        ListEntities: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/graph/entities"}}
        ListSimilarEntities: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/graph/entities/similar"}}
        MergeEntities: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/graph/entities/merge"}}
        SplitEntities: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/graph/entities/split"}}
        ListConflicts: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/graph/conflicts"}}
        AcceptConflict: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/graph/conflicts/{id}/accept"}}
        ExportGraph: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/graph/export"}}
        ListGraphExports: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/graph/export"}}
        GetGraphExport: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/graph/export/{id}"}}
        ListWordings: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/graph/wordings"}}
        ApproveWording: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/graph/wordings"}}
        PreviewWording: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/graph/wordings/preview"}}
        ResetWording: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/graph/wordings/reset"}}
        ProposeWordings: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/graph/wordings/propose"}}
        # [[[end]]]

  ConfigFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/config
      Role: !GetAtt Roles.Outputs.Config
      Events:
        # [[[cog print(api_events("config")) ]]]
        ListSettings: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/config"}}
        SetOverride: {Type: Api, Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/config/{key}"}}
        RemoveOverride: {Type: Api, Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/config/{key}"}}
        GetModels: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/models"}}
        StartModelCheck: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/models/check"}}
        GetModelCheck: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/models/check/{id}"}}
        StartPromptTrial: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/models/trials"}}
        GetPromptTrial: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/models/trials/{id}"}}
        ListWebhooks: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/webhooks"}}
        CreateWebhook: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/webhooks"}}
        DeleteWebhook: {Type: Api, Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/webhooks/{id}"}}
        ListDeliveries: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/webhooks/{id}/deliveries"}}
        RetryWebhook: {Type: Api, Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/webhooks/{id}/retry"}}
        # [[[end]]]

  AuditFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/audit
      Role: !GetAtt Roles.Outputs.Audit
      Events:
        # [[[cog print(api_events("audit")) ]]]
        GetStats: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/stats"}}
        GetBacklog: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/stats/backlog"}}
        GetFailures: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/stats/failures"}}
        GetAgreement: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/stats/agreement"}}
        ListComparedUnits: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/stats/agreement/units"}}
        ListAudit: {Type: Api, Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/audit"}}
        # [[[end]]]

  # Background work ----------------------------------------------------------------------------------------------------
  # A worker sends for its company's next waiting job. Lambda would take that for a loop, and stop it after 16 jobs.

  IngestWorker:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/ingest_worker
      Role: !GetAtt Roles.Outputs.IngestWorker
      ReservedConcurrentExecutions: !Ref AWS::NoValue
      Handler: app.handler
      Timeout: 900
      MemorySize: 3008 # For the largest images and Word documents.
      EphemeralStorage: {Size: 1024} # An original, and its canonical text.
      Layers: [!Ref MediaLayer]
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt IngestQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !FindInMap [Sizes, !Ref Size, Workers]}
            FunctionResponseTypes: [ReportBatchItemFailures]

  OcrWorker:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/ocr_worker
      Role: !GetAtt Roles.Outputs.OcrWorker
      ReservedConcurrentExecutions: !Ref AWS::NoValue
      Handler: app.handler
      Timeout: 900
      MemorySize: 3008 # The models take about 1 GiB.
      EphemeralStorage: {Size: 1024} # An original, and the unpacked libraries.
      Layers: [!Ref OcrLayer]
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt OcrQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !FindInMap [Sizes, !Ref Size, Workers]}
            FunctionResponseTypes: [ReportBatchItemFailures]

  VideoWorker:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/video_worker
      Role: !GetAtt Roles.Outputs.VideoWorker
      ReservedConcurrentExecutions: !Ref AWS::NoValue
      Handler: app.handler
      Timeout: 900
      MemorySize: 3008 # Lambda gives processor time in step with memory.
      Layers: [!Ref MediaLayer]
      Environment:
        Variables:
          LABEL_API_URL: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/v1
          LABEL_AI_API_KEY_SECRET: !If [HasAiKey, !GetAtt AiSecret.Id, ""]
          LABEL_SEALING_KEY_SECRET: !GetAtt SealingSecret.Id
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt VideoQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !FindInMap [Sizes, !Ref Size, Workers]}
            FunctionResponseTypes: [ReportBatchItemFailures]

  QaWorker:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/qa_worker
      Role: !GetAtt Roles.Outputs.QaWorker
      ReservedConcurrentExecutions: !Ref AWS::NoValue
      Handler: app.handler
      Timeout: 900
      MemorySize: 2048 # For the crops of the largest images.
      Layers: [!Ref MediaLayer]
      Environment:
        Variables:
          LABEL_AI_API_KEY_SECRET: !If [HasAiKey, !GetAtt AiSecret.Id, ""]
          LABEL_SEALING_KEY_SECRET: !GetAtt SealingSecret.Id
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt QaQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !FindInMap [Sizes, !Ref Size, ModelWorkers]}
            FunctionResponseTypes: [ReportBatchItemFailures]

  SuggestWorker:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/suggest_worker
      Role: !GetAtt Roles.Outputs.SuggestWorker
      ReservedConcurrentExecutions: !Ref AWS::NoValue
      Handler: app.handler
      Timeout: 900
      MemorySize: 1024 # To scale down the largest images.
      Layers: [!Ref MediaLayer]
      Environment:
        Variables:
          LABEL_AI_API_KEY_SECRET: !If [HasAiKey, !GetAtt AiSecret.Id, ""]
          LABEL_SEALING_KEY_SECRET: !GetAtt SealingSecret.Id
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt SuggestQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !FindInMap [Sizes, !Ref Size, ModelWorkers]}
            FunctionResponseTypes: [ReportBatchItemFailures]

  FinetuneWorker:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/finetune_worker
      Role: !GetAtt Roles.Outputs.FinetuneWorker
      ReservedConcurrentExecutions: !Ref AWS::NoValue
      Handler: app.handler
      Timeout: 900
      Environment:
        Variables:
          LABEL_AI_API_KEY_SECRET: !If [HasAiKey, !GetAtt AiSecret.Id, ""]
          LABEL_SEALING_KEY_SECRET: !GetAtt SealingSecret.Id
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt FinetuneQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !FindInMap [Sizes, !Ref Size, Workers]}
            FunctionResponseTypes: [ReportBatchItemFailures]

  ExportWorker:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/export_worker
      Role: !GetAtt Roles.Outputs.ExportWorker
      ReservedConcurrentExecutions: !Ref AWS::NoValue
      Handler: app.handler
      Timeout: 900
      MemorySize: 2048 # To scale down the largest images.
      Layers: [!Ref MediaLayer]
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt ExportQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !FindInMap [Sizes, !Ref Size, Workers]}
            FunctionResponseTypes: [ReportBatchItemFailures]

  BulkWorker:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/bulk_worker
      Role: !GetAtt Roles.Outputs.BulkWorker
      ReservedConcurrentExecutions: !Ref AWS::NoValue
      Handler: app.handler
      Timeout: 900
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt BulkQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !FindInMap [Sizes, !Ref Size, Workers]}
            FunctionResponseTypes: [ReportBatchItemFailures]

  WebhookWorker:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/webhook_worker
      Role: !GetAtt Roles.Outputs.WebhookWorker
      ReservedConcurrentExecutions: !Ref AWS::NoValue
      Handler: app.handler
      Timeout: 900
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt WebhookQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !FindInMap [Sizes, !Ref Size, Workers]}
            FunctionResponseTypes: [ReportBatchItemFailures]

  Sweeper:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/sweeper
      Role: !GetAtt Roles.Outputs.Sweeper
      ReservedConcurrentExecutions: !Ref AWS::NoValue
      Handler: app.handler
      Timeout: 55
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  # A message stays invisible for six times its function's time-out, as Lambda asks.
  # [[[cog
  # print(each_queue("""<Name>Queue:
  #   Type: AWS::SQS::Queue
  #   Properties:
  #     VisibilityTimeout: 5400
  #     SqsManagedSseEnabled: true
  #     RedrivePolicy: {deadLetterTargetArn: !GetAtt <Name>DeadLetters.Arn, maxReceiveCount: 5}
  # <Name>DeadLetters: {Type: AWS::SQS::Queue, Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}}"""))
  # ]]]
  IngestQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt IngestDeadLetters.Arn, maxReceiveCount: 5}
  IngestDeadLetters: {Type: AWS::SQS::Queue, Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}}
  QaQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt QaDeadLetters.Arn, maxReceiveCount: 5}
  QaDeadLetters: {Type: AWS::SQS::Queue, Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}}
  ExportQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt ExportDeadLetters.Arn, maxReceiveCount: 5}
  ExportDeadLetters: {Type: AWS::SQS::Queue, Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}}
  BulkQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt BulkDeadLetters.Arn, maxReceiveCount: 5}
  BulkDeadLetters: {Type: AWS::SQS::Queue, Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}}
  VideoQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt VideoDeadLetters.Arn, maxReceiveCount: 5}
  VideoDeadLetters: {Type: AWS::SQS::Queue, Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}}
  SuggestQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt SuggestDeadLetters.Arn, maxReceiveCount: 5}
  SuggestDeadLetters: {Type: AWS::SQS::Queue, Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}}
  FinetuneQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt FinetuneDeadLetters.Arn, maxReceiveCount: 5}
  FinetuneDeadLetters: {Type: AWS::SQS::Queue, Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}}
  OcrQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt OcrDeadLetters.Arn, maxReceiveCount: 5}
  OcrDeadLetters: {Type: AWS::SQS::Queue, Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}}
  WebhookQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt WebhookDeadLetters.Arn, maxReceiveCount: 5}
  WebhookDeadLetters: {Type: AWS::SQS::Queue, Properties: {MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}}
  # [[[end]]]

  IngestQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref IngestQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: s3.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt IngestQueue.Arn
            Condition:
              # Spelt out, because the bucket cannot be made until this policy exists.
              ArnEquals: {aws:SourceArn: !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-source-data"}
              StringEquals: {aws:SourceAccount: !Ref AWS::AccountId}

  # Files --------------------------------------------------------------------------------------------------------------

  SourceBucket:
    Type: AWS::S3::Bucket
    DependsOn: IngestQueuePolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketName: !Sub ${AWS::StackName}-${AWS::AccountId}-source-data
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      VersioningConfiguration: {Status: Enabled}
      LifecycleConfiguration:
        Rules:
          - Id: keep-deleted-files-as-long-as-backups
            Status: Enabled
            NoncurrentVersionExpiration: {NoncurrentDays: !Ref BackupDays}
            ExpiredObjectDeleteMarker: true
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}
          # Ingestion moves an upload away at once. What is still here was abandoned.
          - {Id: abandoned-uploads, Status: Enabled, Prefix: incoming/, ExpirationInDays: 7}
          - {Id: moved-uploads, Status: Enabled, Prefix: incoming/, NoncurrentVersionExpiration: {NoncurrentDays: 1}}
      CorsConfiguration:
        CorsRules:
          - AllowedOrigins: [!Ref CorsOrigin]
            AllowedMethods: [GET, HEAD, POST]
            AllowedHeaders: ["*"]
            ExposedHeaders: [Accept-Ranges, Content-Range, ETag]
            MaxAge: 3600
      NotificationConfiguration:
        QueueConfigurations:
          - Event: s3:ObjectCreated:*
            Queue: !GetAtt IngestQueue.Arn
            Filter:
              S3Key:
                Rules: [{Name: prefix, Value: incoming/}]

  SourceBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref SourceBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt SourceBucket.Arn, !Sub "${SourceBucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  ExportBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketName: !Sub ${AWS::StackName}-${AWS::AccountId}-finetune-export
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      VersioningConfiguration: {Status: Enabled}
      LifecycleConfiguration:
        Rules:
          - Id: keep-deleted-files-as-long-as-backups
            Status: Enabled
            NoncurrentVersionExpiration: {NoncurrentDays: !Ref BackupDays}
            ExpiredObjectDeleteMarker: true
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}
      CorsConfiguration:
        CorsRules:
          - AllowedOrigins: [!Ref CorsOrigin]
            AllowedMethods: [GET, HEAD]
            AllowedHeaders: ["*"]
            ExposedHeaders: [Accept-Ranges, Content-Range, ETag]
            MaxAge: 3600

  ExportBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref ExportBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt ExportBucket.Arn, !Sub "${ExportBucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  Site:
    Type: AWS::CloudFormation::Stack
    Condition: HasWorkbench
    Properties:
      TemplateURL: infra/workbench.yaml
      Parameters:
        Name: !Ref AWS::StackName

  # Watching -----------------------------------------------------------------------------------------------------------

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /label-backend/${AWS::StackName}/functions
      RetentionInDays: !Ref LogDays

  AccessLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /label-backend/${AWS::StackName}/access
      RetentionInDays: !Ref LogDays

  # These two serve every API in the region, so they outlive the stack.
  GatewayLogRole:
    Type: AWS::IAM::Role
    Condition: MakesGatewayLogRole
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      AssumeRolePolicyDocument:
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: apigateway.amazonaws.com}}]
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AmazonAPIGatewayPushToCloudWatchLogs

  GatewayAccount:
    Type: AWS::ApiGateway::Account
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      CloudWatchRoleArn: !If [MakesGatewayLogRole, !GetAtt GatewayLogRole.Arn, !Ref GatewayLogRoleArn]

  Monitoring:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: infra/monitoring.yaml
      Parameters:
        Name: !Ref AWS::StackName
        Email: !Ref AlarmEmail
        LogGroup: !Ref FunctionLogs
        DatabaseId: !If [MakesDatabase, !GetAtt Database.Outputs.InstanceId, _none]
        ProxyName: !If [MakesDatabase, !GetAtt Database.Outputs.ProxyName, _none]
        CacheNodeId: !If [MakesCache, !GetAtt Cache.Outputs.FirstNodeId, _none]
        Sweeper: !Ref Sweeper
        # [[[cog
        # print(each_queue("""<Name>Worker: !Ref <Name>Worker
        # <Name>Queue: !GetAtt <Name>Queue.QueueName
        # <Name>DeadLetters: !GetAtt <Name>DeadLetters.QueueName"""))
        # ]]]
        IngestWorker: !Ref IngestWorker
        IngestQueue: !GetAtt IngestQueue.QueueName
        IngestDeadLetters: !GetAtt IngestDeadLetters.QueueName
        QaWorker: !Ref QaWorker
        QaQueue: !GetAtt QaQueue.QueueName
        QaDeadLetters: !GetAtt QaDeadLetters.QueueName
        ExportWorker: !Ref ExportWorker
        ExportQueue: !GetAtt ExportQueue.QueueName
        ExportDeadLetters: !GetAtt ExportDeadLetters.QueueName
        BulkWorker: !Ref BulkWorker
        BulkQueue: !GetAtt BulkQueue.QueueName
        BulkDeadLetters: !GetAtt BulkDeadLetters.QueueName
        VideoWorker: !Ref VideoWorker
        VideoQueue: !GetAtt VideoQueue.QueueName
        VideoDeadLetters: !GetAtt VideoDeadLetters.QueueName
        SuggestWorker: !Ref SuggestWorker
        SuggestQueue: !GetAtt SuggestQueue.QueueName
        SuggestDeadLetters: !GetAtt SuggestDeadLetters.QueueName
        FinetuneWorker: !Ref FinetuneWorker
        FinetuneQueue: !GetAtt FinetuneQueue.QueueName
        FinetuneDeadLetters: !GetAtt FinetuneDeadLetters.QueueName
        OcrWorker: !Ref OcrWorker
        OcrQueue: !GetAtt OcrQueue.QueueName
        OcrDeadLetters: !GetAtt OcrDeadLetters.QueueName
        WebhookWorker: !Ref WebhookWorker
        WebhookQueue: !GetAtt WebhookQueue.QueueName
        WebhookDeadLetters: !GetAtt WebhookDeadLetters.QueueName
        # [[[end]]]

Outputs:
  ApiUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/v1
  WorkbenchUrl:
    Condition: HasWorkbench
    Value: !GetAtt Site.Outputs.Url
  WorkbenchBucket:
    Condition: HasWorkbench
    Value: !GetAtt Site.Outputs.Bucket
  ApiId:
    Value: !Ref Api
  OperatorFunction:
    Value: !Ref OperatorFunction
  AlarmTopic:
    Value: !GetAtt Monitoring.Outputs.TopicArn
  AppSecret:
    Condition: HasOwner
    Value: !GetAtt AppSecret.Id
  DatabaseId:
    Condition: MakesDatabase
    Value: !GetAtt Database.Outputs.InstanceId
  OwnerSecret:
    Condition: MakesDatabase
    Value: !GetAtt Database.Outputs.OwnerSecretArn
  RedisSecret:
    Condition: MakesCache
    Value: !GetAtt Cache.Outputs.SecretArn
  OutboundAddress:
    Condition: MakesNetwork
    Description: Where calls to a model come from, for its allow list.
    Value: !GetAtt Network.Outputs.OutboundAddress
