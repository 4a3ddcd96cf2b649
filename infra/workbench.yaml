AWSTemplateFormatVersion: "2010-09-09"
Description: label-backend's workbench, in a private bucket behind CloudFront. `make deploy` uploads its files.

Parameters:
  Name: {Type: String}

Resources:
  # It has no fixed name, so one that was left behind is never in the way.
  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate # CloudFormation cannot delete one that holds files.
    UpdateReplacePolicy: Retain
    Metadata:
      checkov:
        skip:
          - {id: CKV_AWS_21, comment: Each deployment builds its files again.}
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: cloudfront.amazonaws.com}
            Action: s3:GetObject
            Resource: !Sub arn:${AWS::Partition}:s3:::${Bucket}/*
            Condition:
              StringEquals:
                aws:SourceArn: !Sub arn:${AWS::Partition}:cloudfront::${AWS::AccountId}:distribution/${Distribution}
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!Sub "arn:${AWS::Partition}:s3:::${Bucket}", !Sub "arn:${AWS::Partition}:s3:::${Bucket}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  # CloudFront's names span the regions.
  OriginAccess:
    Type: AWS::CloudFront::OriginAccessControl
    Properties:
      OriginAccessControlConfig:
        Name: !Sub ${Name}-${AWS::Region}
        OriginAccessControlOriginType: s3
        SigningBehavior: always
        SigningProtocol: sigv4

  # Those that a page cannot set itself. The rest of its policy is in index.html.
  Headers:
    Type: AWS::CloudFront::ResponseHeadersPolicy
    Properties:
      ResponseHeadersPolicyConfig:
        Name: !Sub ${Name}-${AWS::Region}
        SecurityHeadersConfig:
          ContentTypeOptions: {Override: true}
          FrameOptions: {FrameOption: DENY, Override: true}
          ReferrerPolicy: {ReferrerPolicy: no-referrer, Override: true}
          StrictTransportSecurity: {AccessControlMaxAgeSec: 31536000, Override: true}

  Distribution:
    Type: AWS::CloudFront::Distribution
    Metadata:
      checkov:
        skip:
          - {id: CKV_AWS_68, comment: It serves the same public files to everyone. No request to the API passes here.}
          - {id: CKV_AWS_86, comment: The API's access log records who did what.}
          - {id: CKV_AWS_174, comment: With CloudFront's own certificate the least TLS version cannot be set.}
    Properties:
      DistributionConfig:
        Comment: !Sub The workbench of ${Name}
        Enabled: true
        HttpVersion: http2and3
        DefaultRootObject: index.html # Its routes are in the URL's fragment, so no other path is rewritten.
        Origins:
          - Id: bucket
            DomainName: !Sub ${Bucket}.s3.${AWS::Region}.${AWS::URLSuffix}
            OriginAccessControlId: !Ref OriginAccess
            S3OriginConfig: {OriginAccessIdentity: ""}
        DefaultCacheBehavior:
          TargetOriginId: bucket
          ViewerProtocolPolicy: redirect-to-https
          Compress: true
          # AWS's CachingOptimized. It keeps a no-cache file for one second, so a deployment invalidates nothing.
          CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6
          ResponseHeadersPolicyId: !Ref Headers

Outputs:
  Url: {Value: !Sub "https://${Distribution.DomainName}"}
  Bucket: {Value: !Ref Bucket}
