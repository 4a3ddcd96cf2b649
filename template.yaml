AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: label-backend. `label-backend up` runs this same template on one machine.

Parameters:
  AppDatabaseUrl:
    Type: String
    NoEcho: true
    Description: A PostgreSQL URL for the application's role, which owns no table.
  RedisUrl:
    Type: String
    NoEcho: true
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
    AllowedValues: [auto, zhipu, openai]
  AiChatOptions:
    Type: String
    Default: ""
  CallbackAllowedCidrs:
    Type: String
    Default: ""
    Description: The address ranges, separated by commas, from which the AI service may call back. Empty allows any.

Globals:
  Function:
    Runtime: python3.12
    Handler: app.app
    MemorySize: 512
    Timeout: 29
    Layers: [!Ref CoreLayer]
    Environment:
      Variables:
        LABEL_APP_DATABASE_URL: !Ref AppDatabaseUrl
        LABEL_REDIS_URL: !Ref RedisUrl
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
        LABEL_SOURCE_BUCKET: !Ref SourceBucket
        LABEL_EXPORT_BUCKET: !Ref ExportBucket
        LABEL_INGEST_QUEUE_URL: !Ref IngestQueue
        LABEL_QA_QUEUE_URL: !Ref QaQueue
        LABEL_EXPORT_QUEUE_URL: !Ref ExportQueue
        LABEL_BULK_QUEUE_URL: !Ref BulkQueue
        LABEL_VIDEO_QUEUE_URL: !Ref VideoQueue
        LABEL_SUGGEST_QUEUE_URL: !Ref SuggestQueue
        LABEL_FINETUNE_QUEUE_URL: !Ref FinetuneQueue

Resources:
  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: layers/core
      CompatibleRuntimes: [python3.12]

  MediaLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: layers/media
      CompatibleRuntimes: [python3.12]

  # The API ------------------------------------------------------------------------------------------------------------

  Api:
    Type: AWS::Serverless::Api
    Properties:
      StageName: v1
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
    Properties:
      CodeUri: functions/authorizer
      Handler: app.handler
      Timeout: 15

  SystemFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/system
      Policies:
        - S3ReadPolicy: {BucketName: !Ref SourceBucket}
      Events:
        GetHealth:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/health, Auth: {Authorizer: NONE}}
        GetOpenapi:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/openapi.json, Auth: {Authorizer: NONE}}

  AuthFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/auth
      Events:
        LogIn:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: /api/auth/login, Auth: {Authorizer: NONE}}
        LogOut:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: /api/auth/logout}
        GetMe:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/auth/me}
        ChangePassword:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: /api/auth/password}

  UsersFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/users
      Events:
        ListUsers:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/users}
        CreateUser:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: /api/users}
        UpdateUser:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/users/{id}"}
        SetUserStatus:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/users/{id}/status"}
        SetUserRole:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/users/{id}/role"}

  ProjectsFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/projects
      Events:
        ListProjects:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/projects}

  SourcesFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/sources
      Policies:
        - SQSSendMessagePolicy: {QueueName: !GetAtt IngestQueue.QueueName}
        - S3CrudPolicy: {BucketName: !Ref SourceBucket}
        - SQSSendMessagePolicy: {QueueName: !GetAtt BulkQueue.QueueName}
      Events:
        UploadSource:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: /api/source/upload}
        RequestUpload:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: /api/source/upload-url}
        ListSources:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/source/list}
        GetSource:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/source/{id}"}
        ReingestSource:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/source/{id}/reingest"}
        SetRelatedDocs:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/source/{id}/related-docs"}
        DeleteSource:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/source/{id}"}

  VideoFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/video
      Environment:
        Variables:
          LABEL_CALLBACK_ALLOWED_CIDRS: !Ref CallbackAllowedCidrs
      Policies:
        - S3ReadPolicy: {BucketName: !Ref SourceBucket}
        - SQSSendMessagePolicy: {QueueName: !GetAtt VideoQueue.QueueName}
      Events:
        ProcessFrames:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/video/{sourceId}/process-frames"}
        ProcessToText:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/video/{sourceId}/process-to-text"}
        ListVideoJobs:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/video/{sourceId}/jobs"}
        ListFrames:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/video/{sourceId}/frames"}
        ResetVideoJob:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/video/jobs/{jobId}/reset"}
        ReceiveCallback:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/video/jobs/{jobId}/callback", Auth: {Authorizer: NONE}}

  TasksFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/tasks
      Policies:
        - S3ReadPolicy: {BucketName: !Ref SourceBucket}
        - SQSSendMessagePolicy: {QueueName: !GetAtt BulkQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt SuggestQueue.QueueName}
      Events:
        CreateTasks:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: /api/tasks}
        ListTasks:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/tasks}
        ListPool:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/tasks/pool}
        ListMine:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/tasks/mine}
        ListPendingReview:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/tasks/pending-review}
        GetTask:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/tasks/{id}"}
        ClaimTask:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/{id}/claim"}
        UnclaimTask:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/{id}/unclaim"}
        ReclaimTask:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/tasks/{id}/reclaim"}
        ReassignTask:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/tasks/{id}/reassign"}
        ClaimNextTask:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: /api/tasks/next}

  ExtractionFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/extraction
      MemorySize: 1024
      Layers: [!Ref MediaLayer] # For crops. It is loaded only when a picture is approved.
      Policies:
        - S3ReadPolicy: {BucketName: !Ref SourceBucket}
        - Statement:
            - {Effect: Allow, Action: s3:PutObject, Resource: !Sub "${SourceBucket.Arn}/crops/*"}
        - SQSSendMessagePolicy: {QueueName: !GetAtt QaQueue.QueueName}
      Events:
        GetExtraction:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/extraction/{taskId}"}
        SaveExtraction:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/extraction/{taskId}"}
        SubmitExtraction:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/extraction/{taskId}/submit"}
        ApproveExtraction:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/extraction/{taskId}/approve"}
        RejectExtraction:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/extraction/{taskId}/reject"}
        PreAnnotate:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/extraction/{taskId}/pre-annotate"}
        RegenerateQa:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/extraction/{taskId}/regenerate-qa"}

  QaFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/qa
      Policies:
        - S3ReadPolicy: {BucketName: !Ref SourceBucket}
      Events:
        GetQa:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/qa/{taskId}"}
        SaveQa:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/qa/{taskId}"}
        SubmitQa:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/qa/{taskId}/submit"}
        ApproveQa:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/qa/{taskId}/approve"}
        RejectQa:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/qa/{taskId}/reject"}

  SamplesFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/samples
      Policies:
        - S3ReadPolicy: {BucketName: !Ref SourceBucket}
      Events:
        ListSamples:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/training/samples}

  ExportsFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/exports
      Policies:
        - S3ReadPolicy: {BucketName: !Ref ExportBucket}
        - SQSSendMessagePolicy: {QueueName: !GetAtt ExportQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt FinetuneQueue.QueueName}
      Events:
        CreateBatch:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: /api/export/batch}
        ListBatches:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/export/list}
        GetBatch:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: "/api/export/{batchId}/status"}
        StartFinetune:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: POST, Path: "/api/export/{batchId}/finetune"}

  ConfigFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/config
      Events:
        ListSettings:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/config}
        SetOverride:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: PUT, Path: "/api/config/{key}"}
        RemoveOverride:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: DELETE, Path: "/api/config/{key}"}

  AuditFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/audit
      Events:
        ListAudit:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: GET, Path: /api/audit}

  # Background work ----------------------------------------------------------------------------------------------------

  IngestWorker:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/ingest_worker
      Handler: app.handler
      Timeout: 900
      MemorySize: 3008 # For the largest pictures and Word documents.
      EphemeralStorage: {Size: 1024} # An original, and its canonical text.
      Layers: [!Ref MediaLayer]
      Policies:
        - S3CrudPolicy: {BucketName: !Ref SourceBucket}
        - SQSSendMessagePolicy: {QueueName: !GetAtt VideoQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt BulkQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt SuggestQueue.QueueName}
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt IngestQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  VideoWorker:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/video_worker
      Handler: app.handler
      Timeout: 900
      MemorySize: 3008 # Lambda gives processor time in step with memory.
      Layers: [!Ref MediaLayer]
      Environment:
        Variables:
          LABEL_API_URL: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/v1
          LABEL_AI_API_KEY: !Ref AiApiKey
      Policies:
        - S3CrudPolicy: {BucketName: !Ref SourceBucket}
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt VideoQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  QaWorker:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/qa_worker
      Handler: app.handler
      Timeout: 900
      MemorySize: 2048 # For the crops of the largest pictures.
      Layers: [!Ref MediaLayer]
      Environment:
        Variables:
          LABEL_AI_API_KEY: !Ref AiApiKey
      Policies:
        - S3CrudPolicy: {BucketName: !Ref SourceBucket}
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt QaQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: 8} # Those beyond AiMaxCalls only wait. Raise it with that.
            FunctionResponseTypes: [ReportBatchItemFailures]

  SuggestWorker:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/suggest_worker
      Handler: app.handler
      Timeout: 900
      MemorySize: 1024 # To scale down the largest pictures.
      Layers: [!Ref MediaLayer]
      Environment:
        Variables:
          LABEL_AI_API_KEY: !Ref AiApiKey
      Policies:
        - S3ReadPolicy: {BucketName: !Ref SourceBucket}
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt SuggestQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: 8}
            FunctionResponseTypes: [ReportBatchItemFailures]

  FinetuneWorker:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/finetune_worker
      Handler: app.handler
      Timeout: 900
      Environment:
        Variables:
          LABEL_AI_API_KEY: !Ref AiApiKey
      Policies:
        - S3ReadPolicy: {BucketName: !Ref ExportBucket}
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt FinetuneQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  ExportWorker:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/export_worker
      Handler: app.handler
      Timeout: 900
      MemorySize: 2048 # To scale down the largest pictures.
      Layers: [!Ref MediaLayer]
      Policies:
        - S3ReadPolicy: {BucketName: !Ref SourceBucket}
        - S3CrudPolicy: {BucketName: !Ref ExportBucket}
        - Statement:
            - {Effect: Allow, Action: s3:AbortMultipartUpload, Resource: !Sub "${ExportBucket.Arn}/*"}
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt ExportQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  BulkWorker:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/bulk_worker
      Handler: app.handler
      Timeout: 900
      Policies:
        - S3CrudPolicy: {BucketName: !Ref SourceBucket}
        - SQSSendMessagePolicy: {QueueName: !GetAtt SuggestQueue.QueueName}
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt BulkQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  Sweeper:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/sweeper
      Handler: app.handler
      Timeout: 55
      Policies:
        - SQSSendMessagePolicy: {QueueName: !GetAtt IngestQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt QaQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt ExportQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt BulkQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt VideoQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt SuggestQueue.QueueName}
        - SQSSendMessagePolicy: {QueueName: !GetAtt FinetuneQueue.QueueName}
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  # A message stays invisible for six times its function's time-out, as Lambda asks.
  IngestQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      RedrivePolicy: {deadLetterTargetArn: !GetAtt IngestDeadLetters.Arn, maxReceiveCount: 5}

  IngestDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600}

  QaQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      RedrivePolicy: {deadLetterTargetArn: !GetAtt QaDeadLetters.Arn, maxReceiveCount: 5}

  QaDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600}

  ExportQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      RedrivePolicy: {deadLetterTargetArn: !GetAtt ExportDeadLetters.Arn, maxReceiveCount: 5}

  ExportDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600}

  BulkQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      RedrivePolicy: {deadLetterTargetArn: !GetAtt BulkDeadLetters.Arn, maxReceiveCount: 5}

  BulkDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600}

  VideoQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      RedrivePolicy: {deadLetterTargetArn: !GetAtt VideoDeadLetters.Arn, maxReceiveCount: 5}

  VideoDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600}

  SuggestQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      RedrivePolicy: {deadLetterTargetArn: !GetAtt SuggestDeadLetters.Arn, maxReceiveCount: 5}

  SuggestDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600}

  FinetuneQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 5400
      RedrivePolicy: {deadLetterTargetArn: !GetAtt FinetuneDeadLetters.Arn, maxReceiveCount: 5}

  FinetuneDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {MessageRetentionPeriod: 1209600}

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
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BucketName: !Sub ${AWS::StackName}-${AWS::AccountId}-source-data
      CorsConfiguration:
        CorsRules:
          - {AllowedOrigins: [!Ref CorsOrigin], AllowedMethods: [GET, POST], AllowedHeaders: ["*"]}
      NotificationConfiguration:
        QueueConfigurations:
          - Event: s3:ObjectCreated:*
            Queue: !GetAtt IngestQueue.Arn
            Filter:
              S3Key:
                Rules: [{Name: prefix, Value: incoming/}]

  ExportBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BucketName: !Sub ${AWS::StackName}-${AWS::AccountId}-finetune-export

Outputs:
  ApiUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/v1
  ApiId:
    Value: !Ref Api
